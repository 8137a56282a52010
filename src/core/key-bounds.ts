import type { Caller } from "../contract/api.ts";
import type { Definition, Target } from "../contract/definition.ts";
import { type FieldError, ok, type Result, refuse, refuseFields } from "../contract/problems.ts";
import { compileSchedule } from "../schedule/schedule.ts";
import { shortestGapMs } from "../schedule/timing.ts";
import { iso, SECOND } from "./time.ts";

/** Holds a definition to the target and the shortest interval that its writer's key is bound to. */
export function checkBounds(
  definition: Definition,
  stored: Definition | null,
  caller: Caller,
  now: number,
): Result<Definition> {
  const reach = stored ? checkReach(stored, caller) : ok(null);
  if (!reach.ok) return reach;
  const { target, minIntervalSeconds } = caller;
  const errors = [
    ...(target ? addressErrors(definition, stored, target) : []),
    ...(minIntervalSeconds ? intervalErrors(definition, stored, minIntervalSeconds, now) : []),
  ];
  if (errors.length > 0) return refuseFields(errors, "forbidden");
  // The key's own headers always go along, and no others can be added: a header can route a request elsewhere.
  return ok(target ? { ...definition, target } : definition);
}

/** A key that is bound to a target may read its agent's other subscriptions, but not run or change them. */
export function checkReach({ target }: Definition, caller: Caller): Result<null> {
  if (!caller.target || isSameTarget(target, caller.target)) return ok(null);
  return refuse("forbidden", "This subscription sends its runs to a target other than the one this key is bound to.");
}

function isSameTarget(a: Target, b: Target): boolean {
  return a.type === b.type && a.url === b.url && a.assistantId === b.assistantId;
}

function addressErrors(definition: Definition, stored: Definition | null, bound: Target): FieldError[] {
  const errors: FieldError[] = [];
  const addsHeader = Object.entries(definition.target.headers).some(
    ([name, value]) => value !== bound.headers[name] && value !== stored?.target.headers[name],
  );
  if (!isSameTarget(definition.target, bound) || addsHeader) {
    errors.push({ field: "target", message: 'This key is bound to one target. Leave "target" out to use it.' });
  }
  for (const field of ["gate", "notify"] as const) {
    const url = definition[field]?.url;
    if (url === undefined || url === bound.url || url === stored?.[field]?.url) continue;
    errors.push({ field: `${field}.url`, message: `This key may call only its own target. Leave "${field}" out.` });
  }
  return errors;
}

function intervalErrors(definition: Definition, stored: Definition | null, seconds: number, now: number): FieldError[] {
  const { cron, at, pacing } = definition;
  const rule = `This key may schedule runs no less than ${seconds} s apart.`;
  const gapMs = shortestGapMs(definition);
  const errors: FieldError[] = [];
  if (gapMs < seconds * SECOND) {
    errors.push({
      field: cron ? "cron" : "everySeconds",
      message: `${rule} These ticks can be ${gapMs / SECOND} s apart.`,
    });
  }
  if (pacing && pacing.minSeconds < seconds) {
    errors.push({ field: "pacing.minSeconds", message: `${rule} Got ${pacing.minSeconds}.` });
  }
  // Otherwise each run could book the next for a second later, through `at` or by moving `startAt`.
  const earliest = now + seconds * SECOND;
  const field = at === null ? "startAt" : "at";
  const isChosen = cron === null && definition[field] !== null && definition[field] !== stored?.[field];
  const firstTick = at === null ? (compileSchedule(definition, now).next(now) ?? Infinity) : Date.parse(at);
  // A tenth of slack, so that a caller who asks for exactly the interval is not refused for the time the call took.
  if (isChosen && firstTick < earliest - (seconds * SECOND) / 10) {
    errors.push({ field, message: `${rule} Its first tick must be at ${iso(earliest)} or later.` });
  }
  return errors;
}
