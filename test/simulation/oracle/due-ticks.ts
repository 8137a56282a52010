import { compileSchedule } from "../../../src/schedule/schedule.ts";
import { SECOND } from "../runtime/clock.ts";

export const iso = (instant) => new Date(instant).toISOString();

export const isPaused = ({ enabled }, { override }) => (override === null ? !enabled : override !== "resumed");

export const isScheduled = ({ cause }) => cause === "schedule" || cause === "catch-up";

/**
 * Which ticks have fallen due, worked out from a subscription's edits and pauses and from src/schedule alone.
 * It never looks at the core's cursor. Each row of the history has to take its ticks off this list.
 */
export class DueTicks {
  /** Due and not yet accounted for, oldest first. */
  owed = [];
  /** Ticks up to here need no row, since `maxRuns` may have kept them from occurring. */
  excusedUpTo = 0;
  /** The latest tick that has fallen due. */
  newest = 0;
  #definition;
  #schedule;
  #anchor;
  #isPaused;
  #seenUpTo;
  #pacedAt = 0;
  #hasRunAt;

  constructor({ definition, isPaused }, now, hasRunAt) {
    this.#seenUpTo = now;
    this.#hasRunAt = hasRunAt;
    this.#isPaused = isPaused;
    this.edit(definition, now);
  }

  /** The first tick after an instant, were nothing to change. */
  next(after) {
    return this.#isPaused ? null : this.#nextUnlessPaused(after);
  }

  #nextUnlessPaused(after) {
    const isPaced = after < this.#pacedAt && this.#schedule.allows(this.#pacedAt);
    return isPaced ? this.#pacedAt : this.#schedule.next(Math.max(after, this.#pacedAt));
  }

  advance(now) {
    for (let tick = this.next(this.#seenUpTo); tick !== null && tick <= now; tick = this.next(tick)) {
      if (!this.#hasRunAt(tick)) this.owed.push(tick);
      this.newest = tick;
    }
    this.#seenUpTo = now;
  }

  setPaused(isPaused) {
    this.#isPaused = isPaused;
  }

  /** Returns whether the ticks have moved, as opposed to being bounded differently. */
  edit(definition, now) {
    const moving = ({ cron, everySeconds, at, timezone, dst, startAt }) =>
      String(cron ? [cron, timezone, dst] : (at ?? [everySeconds, startAt]));
    const isMoved = !this.#definition || moving(this.#definition) !== moving(definition);
    const wasAllowed = this.#schedule?.allows(this.#pacedAt);
    this.#definition = definition;
    if (isMoved) this.#anchor = now;
    this.#schedule = compileSchedule(definition, this.#anchor);
    if (isMoved || !definition.pacing || (wasAllowed && !this.#schedule.allows(this.#pacedAt))) this.#pacedAt = 0;
    return isMoved;
  }

  /** A new `at` that has just passed is due at once, unless that instant has a run. */
  addPastInstant(now) {
    const at = Date.parse(this.#definition.at);
    if (!(at <= now && this.#schedule.next(at - 1) === at) || this.#hasRunAt(at)) return;
    this.owed = [...new Set([...this.required, at])].sort((a, b) => a - b);
    this.newest = Math.max(this.newest, at);
    this.excusedUpTo = Math.min(this.excusedUpTo, at - 1);
  }

  /** `granted` is the core's answer. It counts only while jitter may be holding a tick back, when either is right. */
  pace(wish, now, { isByHand, granted }) {
    const { minSeconds, maxSeconds } = this.#definition.pacing;
    const instant = Math.min(Math.max(wish, now + minSeconds * SECOND), now + maxSeconds * SECOND);
    const pacedAt = this.#schedule.allows(instant) ? instant : (this.#schedule.next(instant) ?? instant);
    const isInJitter = now < this.newest + this.#definition.jitterSeconds * SECOND;
    const costsATick = (this.#nextUnlessPaused(now) ?? Infinity) < pacedAt || (isInJitter && granted !== pacedAt);
    if (!isByHand || !costsATick) this.#pacedAt = pacedAt;
  }

  /** Takes off the ticks from `first` to `last`, and returns them. */
  take(first, last = first) {
    const taken = this.owed.filter((tick) => tick >= first && tick <= last);
    if (taken.length > 0) this.owed = this.owed.filter((tick) => tick < first || tick > last);
    return taken;
  }

  /** The ticks that still need a row. */
  get required() {
    return this.owed.filter((tick) => tick > this.excusedUpTo);
  }

  /** The next tick that will need one. */
  get upcoming() {
    let tick = this.required[0] ?? this.next(this.#seenUpTo);
    while (tick !== null && this.#hasRunAt(tick)) tick = this.next(tick);
    return tick;
  }
}
