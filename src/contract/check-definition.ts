import { checkTiming } from "../schedule/timing.ts";
import { DEFAULT_CATCH_UP, type Definition, defaultTimeoutSeconds } from "./definition.ts";
import { LIMITS } from "./limits.ts";
import { parse } from "./parse.ts";
import { ok, type Result, refuseField } from "./problems.ts";
import { definitionInput } from "./schemas/definition.ts";

/** Checks a subscription's settings, apart from what depends on the deployment, and fills in the defaults. */
export function checkDefinition(input: unknown, now: number): Result<Definition> {
  const parsed = parse(definitionInput, input);
  if (!parsed.ok) return parsed;
  const given = parsed.value;

  const timing = checkTiming(given, now);
  if (!timing.ok) return timing;

  const { type } = given.target;
  const timeoutSeconds = given.timeoutSeconds === undefined ? defaultTimeoutSeconds(type) : given.timeoutSeconds;
  if (type === "webhook" && (timeoutSeconds ?? Infinity) > LIMITS.requestSeconds) {
    return refuseField(
      "timeoutSeconds",
      `A webhook must answer within ${LIMITS.requestSeconds} seconds. Got ${timeoutSeconds}. For longer work, use a target of type "engine".`,
    );
  }

  const catchUp = typeof given.catchUp === "string" ? { policy: given.catchUp } : given.catchUp;
  return ok({
    ...timing.value,
    target: given.target,
    payload: given.payload ?? null,
    objective: given.objective ?? null,
    name: given.name ?? null,
    description: given.description ?? null,
    enabled: given.enabled ?? true,
    overlap: given.overlap ?? "skip",
    concurrencyKey: given.concurrencyKey ?? null,
    concurrencyLimit: given.concurrencyLimit ?? 1,
    catchUp: { ...DEFAULT_CATCH_UP, ...catchUp },
    retry: { maxAttempts: given.retry?.maxAttempts ?? 3 },
    timeoutSeconds,
    waitingTimeoutSeconds: given.waitingTimeoutSeconds ?? null,
    notify: given.notify ?? null,
    jitterSeconds: given.jitterSeconds ?? 0,
    maxRuns: given.maxRuns ?? null,
    pauseAfterFailures: given.pauseAfterFailures ?? null,
    gate: given.gate ?? null,
    budget: given.budget ?? null,
    pacing: given.pacing ?? null,
  });
}
