import type { TriggerRequest } from "../contract/api.ts";
import { HISTORY_MS, LIMITS } from "../contract/limits.ts";
import { ok, type Result, refuse, refuseField } from "../contract/problems.ts";
import { admit, type Candidate } from "./admission.ts";
import type { FinishedRun } from "./model.ts";
import { nextRepeat, runsBetween } from "./run-id.ts";
import type { Step } from "./step.ts";
import { nextTick } from "./ticks.ts";
import { iso, SECOND } from "./time.ts";

/** The run that answers a person's request. */
export interface Requested {
  runId: string;
  deduplicated: boolean;
}

export function trigger(step: Step, request: TriggerRequest, minGapMs: number): Result<Requested> {
  const scheduledAt = request.scheduledAt === undefined ? freeInstant(step) : Date.parse(request.scheduledAt);
  if (scheduledAt > step.now + LIMITS.triggerAheadSeconds * SECOND) {
    const fix = 'To run at a later time, register a subscription with "at".';
    return refuseField("scheduledAt", `Must be at most a minute ahead. Got ${iso(scheduledAt)}. ${fix}`);
  }
  const reach = checkWithinHistory(step, "scheduledAt", scheduledAt, request.force);
  if (!reach.ok) return reach;

  const [existing] = runsBetween(step, scheduledAt, scheduledAt);
  if (existing) return ok({ runId: existing.id, deduplicated: true });
  return admitRequest(step, { cause: "manual", scheduledAt, dueAt: step.now, payload: request.payload }, minGapMs);
}

export function retry(step: Step, { run, payload }: FinishedRun, minGapMs: number): Result<Requested> {
  const scheduledAt = Date.parse(run.scheduledAt);
  const repeat = nextRepeat(runsBetween(step, scheduledAt, scheduledAt));
  return admitRequest(step, { cause: "retry", scheduledAt, dueAt: step.now, repeat, payload }, minGapMs);
}

function admitRequest(step: Step, candidate: Candidate, minGapMs: number): Result<Requested> {
  const allowedAt = step.state.lastRequestAt + minGapMs;
  if (minGapMs > 0 && step.now < allowedAt) {
    const rule = `This key may start a subscription by hand once in ${minGapMs / SECOND} s.`;
    return refuse("too_soon", `${rule} Try again at ${iso(allowedAt)}.`);
  }
  step.state.lastRequestAt = step.now;
  return ok({ runId: admit(step, candidate).id, deduplicated: false });
}

/** Two triggers in one millisecond are still two runs, and neither may take the place of a tick. */
function freeInstant(step: Step): number {
  let instant = step.now;
  while (instant === nextTick(step) || runsBetween(step, instant, instant).length > 0) instant += 1;
  return instant;
}

export function checkWithinHistory({ now }: Step, field: string, instant: number, force = false): Result<null> {
  if (force || instant >= now - HISTORY_MS) return ok(null);
  const risk = `${iso(instant)} is older than the ${LIMITS.historyDays} days of history, so a tick may run twice.`;
  return refuseField(field, `${risk} Send "force": true to go ahead.`);
}
