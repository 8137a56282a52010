import { sameJson } from "../contract/json.ts";
import { LIMITS } from "../contract/limits.ts";
import type { RunReason } from "../contract/run.ts";
import { admit, newRun } from "./admission.ts";
import { abort, finish } from "./finish.ts";
import type { ActiveRun, Snapshot } from "./model.ts";
import { runsBetween, scheduledAtOf } from "./run-id.ts";
import type { Step } from "./step.ts";
import { dueAtOf, isOnTime, isPaused, isScheduled, isTicking, nextDueAt, ticksOf } from "./ticks.ts";
import { SECOND } from "./time.ts";

/** Accounts for every tick that has fallen due: those that the catch-up policy wants are admitted, the rest missed. */
export function admitDueTicks(step: Step): void {
  if (nextDueAt(step) > step.now) return;
  const { now, state } = step;
  const { policy, limit, windowSeconds } = step.definition.catchUp;

  // One more than is kept, since the newest may still be waiting out its jitter.
  const keep = policy === "all" ? limit : 1;
  const due = ticksOf(step)
    .latest(state.cursor, now, keep + 1)
    .map((tick) => ({ tick, dueAt: dueAtOf(step, tick) }))
    .filter(({ dueAt }) => dueAt <= now)
    .slice(-keep)
    .map(({ tick, dueAt }) => ({ tick, dueAt, onTime: isOnTime(step, tick, dueAt, now) }));
  const newest = due.at(-1)?.tick ?? state.cursor;
  const wanted = due.filter(
    ({ dueAt, onTime }) => now - dueAt < windowSeconds * SECOND && (onTime || policy !== "skip"),
  );

  const stalled = step.active.filter((run) => isStalled(step, run));
  const owed = policy === "all" && (stalled.length > 0 || wanted.some(({ onTime }) => !onTime));
  if (owed) for (const run of stalled) run.owed = true;
  // A person's run can be for the newest tick itself, or for a later time. Then nothing has overtaken it.
  const overtaken = stalled.filter((run) => run.phase.is !== "sending" && run.scheduledAt < newest);
  if (policy !== "all") for (const run of overtaken) giveUp(step, run);
  // That may have been one failure too many. The pause then accounts for the due ticks.
  if (isPaused(step)) return;

  missTicksUpTo(step, wanted[0] ? wanted[0].tick - 1 : newest, "catch_up");
  for (const { tick, dueAt, onTime } of wanted) {
    const wasTriggered = runsBetween(step, tick, tick).length > 0;
    if (wasTriggered || !isTicking(step)) continue;
    if (owed) dropFromBacklog(step, step.active.length + 1 - LIMITS.activeRuns);
    admit(step, { cause: onTime ? "schedule" : "catch-up", scheduledAt: tick, dueAt, owed });
    // Only now, since a tick that the overlap policy skips takes no other's place.
    if (owed) dropFromBacklog(step, backlogOf(step).length - limit);
  }
  state.cursor = newest;
}

/** Whether an outage holds the run up: its own, or that of the backfill whose turn it waits for. */
function isStalled({ active }: Snapshot, run: Readonly<ActiveRun>): boolean {
  if (run.outage !== null) return run.cause !== "backfill";
  const isWaiting = run.phase.is === "held" && isScheduled(run);
  return isWaiting && active.some((other) => other.cause === "backfill" && other.outage !== null);
}

/** The owed runs that have yet to start, oldest tick first. */
function backlogOf({ active }: Step): ActiveRun[] {
  return active.filter((run) => run.owed && run.phase.is === "held").sort((a, b) => a.scheduledAt - b.scheduledAt);
}

function dropFromBacklog(step: Step, count: number): void {
  for (const run of backlogOf(step).slice(0, Math.max(count, 0))) giveUp(step, run);
}

/** Moves the cursor on, with one counted row for each stretch of ticks that have no run. */
export function missTicksUpTo(step: Step, upTo: number, reason: RunReason): void {
  const ticks = ticksOf(step);
  if ((ticks.next(step.state.cursor) ?? Infinity) > upTo) return;
  const triggered = runsBetween(step, step.state.cursor + 1, upTo).map(({ id }) => scheduledAtOf(id));
  for (const end of [...new Set(triggered), upTo + 1]) {
    const first = ticks.next(step.state.cursor);
    if (first !== null && first < end) {
      const [last = first] = ticks.latest(step.state.cursor, end - 1, 1);
      const missed = { count: ticks.count(step.state.cursor, end - 1), last };
      finish(step, newRun(step, { cause: "schedule", scheduledAt: first, dueAt: first }), {
        status: "missed",
        reason,
        missed,
      });
    }
    step.state.cursor = Math.min(end, upTo);
  }
}

/** The ticks are about to change. Those that are due are missed, and the new ones apply from now on. */
export function closeSchedule(step: Step): void {
  if (isTicking(step)) missTicksUpTo(step, step.now, "schedule_changed");
  step.state.cursor = Math.max(step.state.cursor, step.now);
}

/** Whether a change of bounds or pace leaves the due ticks as they are: none is dropped, and none brought back. */
export function keepsDueTicks(step: Step, changed: Snapshot): boolean {
  const { now, state } = step;
  const [before, after] = [ticksOf(step), ticksOf(changed)].map((ticks) => [
    ticks.count(state.cursor, now),
    ticks.latest(state.cursor, now, LIMITS.catchUpTicks),
  ]);
  return sameJson(before, after);
}

/** Until when a run that has not got through is still worth sending. */
export function wantedUntil({ definition }: Snapshot, run: Readonly<ActiveRun>): number {
  const { policy, windowSeconds, graceSeconds } = definition.catchUp;
  const seconds = policy === "skip" && run.outage !== null ? Math.min(graceSeconds, windowSeconds) : windowSeconds;
  return run.dueAt + seconds * SECOND;
}

/** Ends a run that is no longer wanted: as failed if it was tried, else as missed. */
export function giveUp(step: Step, run: ActiveRun): void {
  const attempt = run.attempts.at(-1);
  if (attempt)
    abort(step, run, { status: "failed", reason: run.outage ? "unavailable" : "http_error", error: attempt.error });
  else finish(step, run, { status: "missed", reason: "catch_up", missed: { count: 1, last: run.scheduledAt } });
}
