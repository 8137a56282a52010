import { ok, type Result, refuse } from "../contract/problems.ts";
import { alertWaiting } from "./alerts.ts";
import { applyReply, hasLostCall, recoverLostCalls } from "./attempts.ts";
import { backfillWakeAt, continueBackfill, startBackfill } from "./backfill.ts";
import { admitDueTicks, missTicksUpTo } from "./catch-up.ts";
import { enforceDeadlines, runWakeAt } from "./deadlines.ts";
import { redefine } from "./define.ts";
import type { Effect } from "./effects.ts";
import { completeErrand, runDueErrands, runnableErrands, takeSlot } from "./errands.ts";
import type { Event } from "./events.ts";
import { abort } from "./finish.ts";
import { applyGateAnswer } from "./gate.ts";
import { launchReady } from "./launch.ts";
import { keepListed } from "./listing.ts";
import type { FinishedRun, Snapshot } from "./model.ts";
import { applyPoll, receiveReport } from "./reports.ts";
import { type Requested, retry, trigger } from "./requests.ts";
import { steer } from "./steering.ts";
import { activeRun, beginStep, type Circumstances, type Step, snapshotAfter } from "./step.ts";
import { isPaused, isScheduled, isTicking } from "./ticks.ts";

export interface Decision {
  snapshot: Snapshot;
  /** Rows for the history. */
  finished: FinishedRun[];
  effects: Effect[];
  /** For a trigger or a retry. */
  requested: Requested | null;
}

/**
 * Everything that a subscription does is decided here, with no clock, randomness or I/O. Whatever the event, it is
 * followed by a look at all that is due, so it never matters why the subscription woke. A refusal changes nothing.
 */
export function decide(before: Snapshot, event: Event, circumstances: Circumstances): Result<Decision> {
  const step = beginStep(before, circumstances);
  if (!isTicking(before)) step.state.cursor = Math.max(step.state.cursor, step.now);

  const applied = apply(step, event) ?? ok(null);
  if (!applied.ok) return applied;

  catchUpWithClock(step);
  if (isPaused(step)) withdrawTicks(step);
  launchReady(step);
  continueBackfill(step);
  launchReady(step);
  keepListed(step, before);
  runDueErrands(step);

  const { finished, effects } = step;
  return ok({ snapshot: snapshotAfter(step, before), finished, effects, requested: applied.value });
}

/** When something other than the next tick needs a decision. */
export function nextDutyAt(snapshot: Snapshot, isCalling: Circumstances["isCalling"]): number {
  if (snapshot.active.some((run) => hasLostCall(run, isCalling))) return 0;
  return Math.min(
    backfillWakeAt(snapshot),
    ...snapshot.active.map((run) => runWakeAt(snapshot, run)),
    ...runnableErrands(snapshot.state.outbox).map(({ dueAt }) => dueAt),
  );
}

function catchUpWithClock(step: Step): void {
  recoverLostCalls(step);
  enforceDeadlines(step);
  admitDueTicks(step);
}

/** A pause stops the ticks that have not reached the target. Runs that a person asked for go on. */
function withdrawTicks(step: Step): void {
  missTicksUpTo(step, step.now, "paused");
  for (const run of step.active.filter(isScheduled)) {
    const isWithTarget = run.phase.is === "sending" || run.phase.is === "open";
    if (!isWithTarget) abort(step, run, { status: "cancelled", reason: "paused" });
  }
}

function apply(step: Step, event: Event): Result<Requested | null> | undefined {
  const { state } = step;
  switch (event.type) {
    case "define":
      redefine(step, event.definition);
      state.source = event.source;
      state.origin = event.origin;
      break;
    case "pause":
    case "resume":
    case "reset":
      steer(step, event);
      break;

    // A tick that is already due comes before a person's request.
    case "trigger":
      catchUpWithClock(step);
      return trigger(step, event.request, event.minGapMs);
    case "retry":
      catchUpWithClock(step);
      return retry(step, event.of, event.minGapMs);
    case "backfill":
      return startBackfill(step, event.request);
    case "stop-backfill":
      state.backfill = null;
      break;

    case "cancel":
    case "report": {
      const run = activeRun(step, event.runId);
      if (!run) return refuse("run_ended", "The run has ended, and a final status never changes.");
      if (event.type === "report") return receiveReport(step, run, event.report);
      abort(step, run, { status: "cancelled", reason: "requested" });
      break;
    }

    case "replied":
      applyReply(step, event);
      break;
    case "polled":
      applyPoll(step, event);
      break;
    case "gate-answered":
      applyGateAnswer(step, event.runId, event.outcome);
      break;
    case "slot-granted":
      takeSlot(step, event.runId);
      // A Lane asks after a run that already holds its slot only while others wait for one.
      alertWaiting(
        step,
        step.active.filter(({ id }) => id === event.runId),
      );
      break;
    case "errand-done":
      completeErrand(step, event.number, event.mustWait);
      break;
    case "wake":
      break;
  }
  return undefined;
}
