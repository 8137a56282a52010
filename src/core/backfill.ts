import type { BackfillRequest } from "../contract/api.ts";
import { LIMITS } from "../contract/limits.ts";
import { ok, type Result, refuse, refuseField } from "../contract/problems.ts";
import { counted } from "../schedule/wording.ts";
import { admit } from "./admission.ts";
import { alert } from "./alerts.ts";
import { isBudgetReserved, spendingAt } from "./budget.ts";
import { runsAtOnce } from "./launch.ts";
import type { Snapshot, State } from "./model.ts";
import { checkWithinHistory } from "./requests.ts";
import { nextRepeat, runsBetween } from "./run-id.ts";
import type { Step } from "./step.ts";
import { scheduleOf, ticksLeftToBackfill } from "./ticks.ts";
import { iso, NEVER } from "./time.ts";

interface Range {
  from: number;
  to: number;
  ticks: number;
}

/** Only the range is stored. Its runs are made one at a time, so that they take no room from live ticks. */
export function startBackfill(step: Step, request: BackfillRequest): Result<null> {
  const { from, to, ticks } = rangeOf(step, request, step.now);
  if (from > step.now) return refuseField("from", `Must lie in the past. Got ${request.from}.`);
  if (from > to) return refuseField("to", `Must not be before "from". Got ${request.to}.`);
  const reach = checkWithinHistory(step, "from", from, request.force);
  if (!reach.ok) return reach;

  if (ticks > LIMITS.backfillTicks) {
    return refuseField(
      "to",
      `The range holds ${ticks} ticks, and a backfill at most ${LIMITS.backfillTicks}. Split it.`,
    );
  }
  const { backfill } = step.state;
  if (backfill && backfill.from !== from) {
    const range = `${iso(backfill.from)} to ${iso(backfill.to)}`;
    return refuse("backfill_active", `The backfill of ${range} is still under way. Wait for it, or stop it.`);
  }
  step.state.backfill = { from, to, cursor: backfill?.cursor ?? from - 1, waitReported: false };
  return ok(null);
}

/** A backfill reaches no further than now. */
export function rangeOf(snapshot: Snapshot, request: BackfillRequest, now: number): Range {
  const from = Date.parse(request.from);
  const to = Math.min(Date.parse(request.to), now);
  return { from, to, ticks: from > to ? 0 : scheduleOf(snapshot).count(from - 1, to) };
}

/** Admits the backfill's next tick, when nothing else is waiting for the turn that it would take. */
export function continueBackfill(step: Step): void {
  const { backfill } = step.state;
  if (!backfill || !hasRoom(step)) return;
  const schedule = scheduleOf(step);
  step.state.backfill = null;
  for (let tick = schedule.next(backfill.cursor); tick !== null && tick <= backfill.to; tick = schedule.next(tick)) {
    const earlier = runsBetween(step, tick, tick);
    if (earlier.some(({ live }) => live)) continue;
    if (isBudgetReserved(step)) return waitForBudget(step, { ...backfill, cursor: tick - 1 });
    admit(step, { cause: "backfill", scheduledAt: tick, dueAt: step.now, repeat: nextRepeat(earlier) });
    step.state.backfill = { ...backfill, cursor: tick };
    return;
  }
}

function waitForBudget(step: Step, backfill: NonNullable<State["backfill"]>): void {
  step.state.backfill = { ...backfill, waitReported: true };
  // Stored, since the end of this period is when to look again.
  step.state.spend = spendingAt(step, step.now);
  if (backfill.waitReported) return;
  const left = counted(ticksLeftToBackfill(step), "tick");
  alert(step, "subscription.budget_spent", null, `has no budget to spare. Its backfill waits, with ${left} left.`);
}

function hasRoom(snapshot: Snapshot): boolean {
  const { active } = snapshot;
  return (
    active.length < Math.min(runsAtOnce(snapshot), LIMITS.activeRuns) &&
    !active.some((run) => run.cause === "backfill" || run.phase.is === "held")
  );
}

/** A backfill that has room and yet stands still is waiting for the budget's next period. */
export function backfillWakeAt(snapshot: Snapshot): number {
  const { backfill, spend } = snapshot.state;
  return backfill && spend && hasRoom(snapshot) ? spend.until : NEVER;
}
