import { periodEnd } from "../schedule/zone.ts";
import type { Snapshot, Spending } from "./model.ts";
import type { Step } from "./step.ts";
import { isScheduled, isTicking, ticksOf } from "./ticks.ts";

const UNITS = ["runs", "tokens", "usd"] as const;

type Unit = (typeof UNITS)[number];

/** What has been spent in the current period, or null without a budget. */
export function spendingAt({ definition, state }: Snapshot, now: number): Spending | null {
  const { budget, timezone } = definition;
  if (!budget) return null;
  if (state.spend && now < state.spend.until) return state.spend;
  return { until: periodEnd(now, budget.per, timezone), runs: 0, tokens: 0, usd: 0, reported: false };
}

export function spend(step: Step, { runs = 0, tokens = 0, usd = 0 }: Partial<Spending>): void {
  const spent = spendingAt(step, step.now);
  if (!spent) return;
  // Rounded, or ten runs at $0.10 would stay just under a budget of $1.
  const dollars = Math.round((spent.usd + usd) * 1e9) / 1e9;
  step.state.spend = { ...spent, runs: spent.runs + runs, tokens: spent.tokens + tokens, usd: dollars };
}

export function isBudgetSpent(step: Step): boolean {
  const spent = spendingAt(step, step.now);
  return spent !== null && isSpentAfter(step, spent, 0);
}

/** Whether the period's live ticks need all that is left, if they cost what its runs have cost so far. */
export function isBudgetReserved(step: Step): boolean {
  const spent = spendingAt(step, step.now);
  if (!spent) return false;
  const unsent = step.active.filter((run) => isScheduled(run) && run.firedAt === null).length;
  const coming = isTicking(step) ? ticksOf(step).count(step.state.cursor, spent.until - 1) : 0;
  return isSpentAfter(step, spent, unsent + coming);
}

function isSpentAfter({ definition: { budget } }: Snapshot, spent: Spending, moreRuns: number): boolean {
  const costOf = (unit: Unit): number => (unit === "runs" ? 1 : spent[unit] / Math.max(spent.runs, 1));
  return UNITS.some((unit) => spent[unit] + moreRuns * costOf(unit) >= (budget?.[unit] ?? Infinity));
}

/** After an edit of the budget or the zone: what was spent stays spent, until the period ends as it is now defined. */
export function rebaseSpending(step: Step): void {
  const { budget, timezone } = step.definition;
  const spent = spendingAt(step, step.now);
  step.state.spend = budget && spent && { ...spent, until: periodEnd(step.now, budget.per, timezone), reported: false };
}
