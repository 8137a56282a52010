import type { Definition } from "../contract/definition.ts";
import type { RunCause } from "../contract/run.ts";
import type { SubscriptionState } from "../contract/subscription.ts";
import { compileSchedule, type Schedule } from "../schedule/schedule.ts";
import { fractionOf } from "./hash.ts";
import type { Snapshot } from "./model.ts";
import { NEVER, SECOND } from "./time.ts";

const compiled = new WeakMap<Definition, Schedule>();

/** The ticks that the definition gives. An interval reaches back before its anchor, for the sake of backfills. */
export function scheduleOf({ definition, state }: Snapshot): Schedule {
  const known = compiled.get(definition);
  if (known) return known;
  const intervalMs = (definition.everySeconds ?? 1) * SECOND;
  const schedule = compileSchedule(definition, (state.anchor % intervalMs) - intervalMs);
  compiled.set(definition, schedule);
  return schedule;
}

/** The ticks from the cursor on: the schedule's, after the one that a run may have asked for. */
export function ticksOf(snapshot: Snapshot): Schedule {
  const schedule = scheduleOf(snapshot);
  const { pacedAt, cursor } = snapshot.state;
  if (pacedAt === null || pacedAt <= cursor) return schedule;
  const isTick = schedule.allows(pacedAt);
  const paced = (after: number, upTo: number): number[] =>
    isTick && after < pacedAt && pacedAt <= upTo ? [pacedAt] : [];
  const resumed = (after: number, upTo: number): number => Math.min(Math.max(after, pacedAt), upTo);
  return {
    allows: (instant) => schedule.allows(instant),
    next: (after) => (isTick && after < pacedAt ? pacedAt : schedule.next(Math.max(after, pacedAt))),
    count: (after, upTo) => paced(after, upTo).length + schedule.count(resumed(after, upTo), upTo),
    latest: (after, upTo, most) =>
      [...paced(after, upTo), ...schedule.latest(resumed(after, upTo), upTo, most)].slice(-most),
  };
}

export function ticksLeftToBackfill(snapshot: Snapshot): number {
  const { backfill } = snapshot.state;
  return backfill ? scheduleOf(snapshot).count(Math.min(backfill.cursor, backfill.to), backfill.to) : 0;
}

export function isScheduled({ cause }: { cause: RunCause }): boolean {
  return cause === "schedule" || cause === "catch-up";
}

export function isPaused({ definition, state }: Snapshot): boolean {
  return state.override === null ? !definition.enabled : state.override !== "resumed";
}

/** Whether ticks occur at all. Those that pass while it is false are never due. */
export function isTicking(snapshot: Snapshot): boolean {
  return !isPaused(snapshot) && snapshot.state.allotted < (snapshot.definition.maxRuns ?? Infinity);
}

/** Worked out afresh from the cursor, since a stored tick could be outdated by new zone rules. */
export function nextTick(snapshot: Snapshot): number | null {
  return isTicking(snapshot) ? ticksOf(snapshot).next(snapshot.state.cursor) : null;
}

/** When a tick is to be sent: later by its jitter, but before the tick after it. */
export function dueAtOf(snapshot: Snapshot, tick: number): number {
  const { definition, state } = snapshot;
  if (definition.jitterSeconds === 0) return tick;
  const spanMs = Math.min(definition.jitterSeconds * SECOND, (ticksOf(snapshot).next(tick) ?? NEVER) - tick);
  return tick + Math.floor(fractionOf(state.agent, state.id, tick) * spanMs);
}

export function nextDueAt(snapshot: Snapshot): number {
  const tick = nextTick(snapshot);
  return tick === null ? NEVER : dueAtOf(snapshot, tick);
}

/** On time is the newest due, and less than the grace late. */
export function isOnTime(snapshot: Snapshot, tick: number, dueAt: number, now: number): boolean {
  return now - dueAt < snapshot.definition.catchUp.graceSeconds * SECOND && !isOvertaken(snapshot, tick, now);
}

function isOvertaken(snapshot: Snapshot, tick: number, now: number): boolean {
  const following = ticksOf(snapshot).next(tick);
  return following !== null && dueAtOf(snapshot, following) <= now;
}

export function stateOf(snapshot: Snapshot): SubscriptionState {
  if (isPaused(snapshot)) return "paused";
  return nextTick(snapshot) === null ? "finished" : "active";
}
