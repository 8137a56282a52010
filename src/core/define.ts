import type { Definition } from "../contract/definition.ts";
import { sameJson } from "../contract/json.ts";
import type { Source, SubscriptionName } from "../contract/subscription.ts";
import { parseExpression } from "../schedule/expression.ts";
import { rebaseSpending } from "./budget.ts";
import { closeSchedule, keepsDueTicks } from "./catch-up.ts";
import { queueErrand } from "./errands.ts";
import { abort } from "./finish.ts";
import type { Snapshot, State } from "./model.ts";
import { addressesOf } from "./secrets.ts";
import { beginStep, type Circumstances, type Step, snapshotAfter } from "./step.ts";
import { isPaused, scheduleOf, stateOf } from "./ticks.ts";

const MOST_FORMER_ADDRESSES = 16;

export interface Registration extends SubscriptionName {
  definition: Definition;
  source: Source;
  origin: string;
  bornAt: number;
}

/** A new subscription. The shell lists it in the Directory before it stores it. */
export function register({ definition, ...registration }: Registration, circumstances: Circumstances): Snapshot {
  const { now } = circumstances;
  const state: State = {
    ...registration,
    anchor: now,
    cursor: firstCursor(definition, now),
    pacedAt: null,
    allotted: 0,
    override: null,
    bulkPause: null,
    lastResume: null,
    backfill: null,
    lastRequestAt: 0,
    counters: { completed: 0, failed: 0, cancelled: 0, skipped: 0, missed: 0 },
    recent: [],
    lastRun: null,
    lastFailure: null,
    previous: null,
    spend: null,
    health: "unknown",
    failuresInRow: 0,
    gateFailed: false,
    missReported: false,
    listed: { state: "active", health: "unknown" },
    outbox: [],
    sequence: 0,
  };
  const snapshot = { definition, state, active: [] };
  const step = beginStep(snapshot, circumstances);
  step.state.listed = { state: stateOf(step), health: "unknown" };
  announceLimit(step, null);
  return snapshotAfter(step, snapshot);
}

/** Only later ticks are due. An `at` that has just passed is the exception, since the caller's clock may be behind. */
function firstCursor({ at }: Definition, now: number): number {
  return at === null ? now : Math.min(now, Date.parse(at) - 1);
}

export function redefine(step: Step, definition: Definition): void {
  const before = step.definition;
  const { state, now } = step;
  const changes = (...fields: (keyof Definition)[]): boolean =>
    fields.some((field) => !sameJson(before[field], definition[field]));
  if (sameJson(before, definition)) return;

  // A copy, because the compiled schedule is cached by the definition's identity, and the anchor may move.
  const after = { ...definition };
  // A zone means nothing to an interval or an instant, so changing it there must not move their ticks.
  const isMoved = definition.cron !== null ? changes("timezone", "dst") : definition.at === null && changes("startAt");
  if (isMoved || changes("everySeconds", "at") || !sameJson(meaningOf(before), meaningOf(definition))) {
    closeSchedule(step);
    state.anchor = now;
    state.cursor = isPaused({ ...step, definition }) ? now : firstCursor(definition, now);
    state.pacedAt = null;
    state.backfill = null;
  } else {
    const changed = { definition: after, state: { ...state }, active: [] };
    const allowsPace = (snapshot: Snapshot): boolean => scheduleOf(snapshot).allows(state.pacedAt ?? now);
    if (!after.pacing || (allowsPace(step) && !allowsPace(changed))) changed.state.pacedAt = null;
    if (!keepsDueTicks(step, changed)) closeSchedule(step);
    state.pacedAt = changed.state.pacedAt;
  }
  step.definition = after;

  if (definition.maxRuns === null || (definition.at !== null && changes("at"))) {
    state.allotted = 0;
    for (const run of step.active) run.counted = false;
  }
  if (changes("budget", "timezone")) rebaseSpending(step);
  if (changes("concurrencyKey", "concurrencyLimit")) announceLimit(step, before.concurrencyKey);
  if (changes("target", "gate")) rememberAddresses(step, before);
  // Whoever has just mended a URL or a credential should not wait out a long backoff.
  if (changes("target")) {
    for (const run of step.active) if (run.phase.is === "backoff") run.phase = { is: "backoff", until: now };
  }
}

/** What an expression matches, however it is written. */
function meaningOf({ cron }: Definition): object | null {
  if (cron === null) return null;
  const { timeText, dayText, seconds, ...fields } = parseExpression(cron);
  return { seconds: seconds ?? [0], ...fields };
}

/** The oldest are kept, since the run left with those. */
function rememberAddresses(step: Step, former: Definition): void {
  for (const run of step.active) {
    const hasLeft = run.sentTo !== null || run.phase.is === "gating";
    if (hasLeft) run.formerAddresses = addressesOf(former, run).slice(0, MOST_FORMER_ADDRESSES);
  }
}

/** The lowest limit among those who share a key holds, also while its owner has no run. So the Lane must know all. */
function announceLimit(step: Step, formerKey: string | null): void {
  const { concurrencyKey: key, concurrencyLimit: limit } = step.definition;
  if (formerKey !== null) queueErrand(step, `limit ${formerKey}`, { type: "set-limit", key: formerKey, limit: null });
  if (key !== null) queueErrand(step, `limit ${key}`, { type: "set-limit", key, limit });
}

/** What a deleted subscription leaves for others to do: stop its runs, free its slots, forget its limit. */
export function farewellErrands(snapshot: Snapshot, circumstances: Circumstances): State["outbox"] {
  const step = beginStep(snapshot, circumstances);
  const { concurrencyKey: key } = snapshot.definition;
  for (const run of step.active) abort(step, run, { status: "cancelled", reason: "requested" });
  if (key !== null) queueErrand(step, `limit ${key}`, { type: "set-limit", key, limit: null });
  return step.state.outbox.filter(({ errand }) => errand.type !== "list");
}
