import { ANY_TARGET, checkEntry } from "../client/check-entry.ts";
import { BelfryError, invalid } from "../client/errors.ts";
import type { Declaration, DeclaredSubscription } from "../contract/api.ts";
import type { Definition, DefinitionInput } from "../contract/definition.ts";
import { isRecord } from "../contract/json.ts";
import { refuseFields } from "../contract/problems.ts";
import { formatRedacted } from "./format.ts";
import { type CronJob, type Crons, isRejected } from "./job.ts";

const DEFAULT_TIMEOUT_SECONDS = 300;

/**
 * Types a job and checks it at once. Throws a `BelfryError` that names the field, the rule and the fix.
 *
 * @example
 * export default defineCron({
 *   schedule: "0 3 * * *",
 *   timezone: "Europe/Madrid",
 *   async handler({ log, signal }) {
 *     const response = await fetch("https://supplier.example.com/stock", { signal });
 *     log("The supplier answered", response.status);
 *   },
 * });
 */
export function defineCron<Context = unknown, Payload = unknown>(
  job: CronJob<Context, Payload>,
): CronJob<Context, Payload> {
  checkJob(job);
  return job;
}

/** Gives the settings that a job will have, or throws. */
export function checkJob(value: unknown, id?: string): Definition {
  if (!isRecord(value) || typeof value.handler !== "function") {
    throw invalid("handler", "A job needs one: defineCron({ schedule, handler() { … } }).");
  }
  if ("id" in value) throw invalid("id", "A job's id is its file's name, or its key in `crons`. Leave it out.");
  if ("target" in value) throw invalid("target", "A job's target is the engine that holds it. Leave it out.");
  if ("cron" in value) throw invalid("cron", 'In a job, this field is named "schedule".');
  const job = value as unknown as CronJob;
  if (job.timeoutSeconds !== undefined && !(job.timeoutSeconds > 0)) {
    throw invalid("timeoutSeconds", `Must be more than 0, or Infinity for no timeout. Got ${job.timeoutSeconds}.`);
  }
  try {
    return checkEntry({ id, ...entryOf(job, ANY_TARGET.url) });
  } catch (error) {
    throw error instanceof BelfryError ? inJobTerms(error) : error;
  }
}

/** What Belfry is told about the jobs of the engine at `url`. */
export function declarationOf<Context>(
  crons: Crons<Context>,
  url: string,
  headers?: Record<string, string>,
): Declaration {
  return {
    defaults: { target: { type: "engine", url, headers } },
    subscriptions: Object.entries(crons).map(([id, job]) => ({
      id,
      ...(isRejected(job) ? { loadError: formatRedacted([job.loadError]) } : entryOf(job, url)),
    })),
  };
}

function entryOf<Context>(job: CronJob<Context>, engineUrl: string): DeclaredSubscription {
  const { schedule, handler, gate, catchUp, catchUpWindowSeconds, timeoutSeconds, ...settings } = job;
  return {
    ...settings,
    cron: schedule,
    gate: typeof gate === "function" ? { url: engineUrl } : gate,
    catchUp: withWindow(catchUp, catchUpWindowSeconds),
    timeoutSeconds: timeoutSeconds === Infinity ? null : (timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS),
  };
}

function withWindow(catchUp: DefinitionInput["catchUp"], windowSeconds?: number): DefinitionInput["catchUp"] {
  if (windowSeconds === undefined) return catchUp;
  const rest = typeof catchUp === "string" ? { policy: catchUp } : catchUp;
  return windowSeconds === 0 ? { ...rest, policy: "skip" } : { ...rest, windowSeconds };
}

/** The API's `cron` is a job's `schedule`. */
function inJobTerms({ errors }: BelfryError): BelfryError {
  const renamed = errors.map(({ field, message }) => ({
    field: field === "cron" ? "schedule" : field,
    message: message.replace(/(?<=Set |of |Both |")cron\b/g, "schedule"),
  }));
  return BelfryError.from(refuseFields(renamed).problem);
}
