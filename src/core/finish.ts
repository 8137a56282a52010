import type { Attempt, AttemptOutcome, FinalStatus, Run, RunReason } from "../contract/run.ts";
import { followCall } from "./calls.ts";
import { queueErrand } from "./errands.ts";
import { noteEnding } from "./health.ts";
import type { ActiveRun } from "./model.ts";
import { summaryOf, viewOfRun } from "./run-view.ts";
import type { Step } from "./step.ts";
import { isScheduled } from "./ticks.ts";
import { iso } from "./time.ts";

const RECENT_RUNS = 12;

export interface Ending {
  status: FinalStatus;
  reason: RunReason | null;
  error?: string | null;
  missed?: { count: number; last: number };
}

/** The one way out: moves a run into the history, and frees all that it held. */
export function finish(step: Step, run: ActiveRun, { status, reason, error = null, missed }: Ending): void {
  const { state, now } = step;
  closeAttempt(step, run, "abandoned");
  const finished: Run = {
    ...viewOfRun(state, run),
    status,
    reason,
    error,
    finishedAt: iso(now),
    durationMs: run.firedAt === null ? null : now - run.firedAt,
    nextAttemptAt: null,
    ...(missed && { count: missed.count, lastScheduledAt: iso(missed.last) }),
  };
  step.active = step.active.filter((other) => other !== run);
  step.finished.push({ run: finished, payload: run.payload });

  state.counters = { ...state.counters, [status]: state.counters[status] + (missed?.count ?? 1) };
  state.recent = [...state.recent, status].slice(-RECENT_RUNS);
  state.lastRun = summaryOf(finished);
  // Jobs keep their cursor in `previous`, so running an old tick by hand must not set it back.
  const isOld = !isScheduled(run) && finished.scheduledAt < (state.previous?.scheduledAt ?? "");
  if (status === "completed" && !isOld) state.previous = { scheduledAt: finished.scheduledAt, result: finished.result };
  if (run.counted && run.firedAt === null) state.allotted = Math.max(state.allotted - 1, 0);
  if (run.lane) queueErrand(step, `slot ${run.id}`, { type: "leave", key: run.lane.key, runId: run.id });
  noteEnding(step, finished);
}

/** Ends a run that its target may still be working on, and asks the target to stop. */
export function abort(step: Step, run: ActiveRun, ending: Ending & { reason: RunReason }): void {
  const { sentTo } = run;
  const mayBeWorking = run.phase.is !== "backoff" || run.uncertainSince !== null;
  finish(step, run, ending);
  if (sentTo && sentTo.type !== "webhook" && mayBeWorking) {
    const call = { ...followCall(step, run, sentTo), reason: ending.reason };
    queueErrand(step, `cancel ${run.id}`, { type: "cancel", call });
  }
}

/** Gives the latest attempt its outcome, unless it has one. */
export function closeAttempt({ now }: Step, run: ActiveRun, outcome: AttemptOutcome, facts?: Partial<Attempt>): void {
  const attempt = run.attempts.at(-1);
  if (attempt?.outcome !== null) return;
  run.attempts = run.attempts.with(-1, { ...attempt, ...facts, outcome, finishedAt: iso(now) });
}
