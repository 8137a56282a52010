import { isDeepStrictEqual } from "node:util";
import { SECOND } from "../runtime/clock.ts";
import { DueTicks, iso, isPaused, isScheduled } from "./due-ticks.ts";
import { RULES } from "./rules.ts";

/**
 * The life of one subscription, from its registration to its deletion, as its durable writes tell it.
 * A `stored` is `{ definition, isPaused, state, claim, active }`, and its runs are as the API shows them.
 */
export class Ledger {
  /** Every run by id: `{ run, tick, admittedAt, admittedUnder, firedAt, key, isGateOpen, attemptsSent }`. */
  entries = new Map();
  /** The same entries by `scheduledAt`. */
  byTick = new Map();
  counters = { completed: 0, failed: 0, cancelled: 0, skipped: 0, missed: 0 };
  /** The scheduled runs that count against `maxRuns`. */
  allotted = new Set();
  /** The period's end for each run that was sent since the budget was last edited. */
  spent = [];
  edits = 0;
  /** Since when the Lane has known this subscription's key and limit. */
  limitKnownSince = Infinity;
  isSaidToFail = false;
  isDeleted = false;
  #sentOnClaim = null;

  constructor(oracle, name, stored, now) {
    this.oracle = oracle;
    this.name = name;
    this.stored = stored;
    this.editedAt = Math.min(stored.state.bornAt, now);
    this.ticks = new DueTicks(stored, this.editedAt, (tick) => this.byTick.has(tick));
    if (!stored.isPaused) this.ticks.addPastInstant(this.editedAt);
  }

  get isUsedUp() {
    return this.allotted.size >= (this.stored.definition.maxRuns ?? Infinity);
  }

  /** The next tick that needs a row, or null. */
  get upcomingTick() {
    return this.isUsedUp ? null : this.ticks.upcoming;
  }

  require(isKept, describe) {
    if (!isKept) this.oracle.runtime.fail(this.name, describe());
  }

  record(stored, finished, now) {
    const { claim } = this.stored;
    const isClaimed = ({ id, firedAt }) => id === claim.run.id && firedAt === claim.run.firedAt;
    // A claimed run is sent at its instant with no write, so it is only now that this shows.
    if (claim && (stored.active.some(isClaimed) || finished.some(isClaimed))) {
      this.#apply({ ...this.stored, claim: null, active: [...this.stored.active, claim.run] }, [], claim.at);
    }
    this.#apply(stored, finished, now);

    if (this.#sentOnClaim) {
      const entry = this.entries.get(this.#sentOnClaim.id);
      this.require(entry?.firedAt, () => `${this.#sentOnClaim.idempotencyKey} was sent, and is not on record.`);
      entry?.attemptsSent.add(1);
      this.#sentOnClaim = null;
    }
    const { counters } = stored.state;
    this.require(
      Object.keys(this.counters).every((status) => counters[status] === this.counters[status]),
      () => `The counters are ${JSON.stringify(counters)}, and the history's ${JSON.stringify(this.counters)}.`,
    );
    this.limitKnownSince = Math.min(this.limitKnownSince, now);
    for (const { errand } of stored.state.outbox) {
      if (errand.type === "set-limit") this.limitKnownSince = Infinity;
      if (errand.type === "alert") this.oracle.alerts.set(errand.alert.id, { ledger: this, type: errand.alert.type });
    }
  }

  /** A request has left for the target. */
  sawDelivery({ runId, attempt, idempotencyKey, schedule }, now) {
    const entry = this.entries.get(runId);
    const { claim } = this.stored;
    const isEarly = !schedule.manual && now < Date.parse(schedule.scheduledAt);
    this.require(!isEarly, () => `${idempotencyKey} was sent early.`);
    const isDurable = entry ? entry.run.attempts.at(-1)?.number >= attempt : claim?.run.id === runId;
    this.require(isDurable, () => `Attempt ${attempt} of ${idempotencyKey} was sent before it was stored.`);
    const isRepeat = entry ? entry.attemptsSent.has(attempt) : this.#sentOnClaim !== null;
    this.require(!isRepeat, () => `Attempt ${attempt} of ${idempotencyKey} was sent twice.`);
    if (entry) entry.attemptsSent.add(attempt);
    else this.#sentOnClaim = claim?.run;
  }

  wasSent(runId) {
    return this.entries.get(runId).attemptsSent.size > 0 || this.#sentOnClaim?.id === runId;
  }

  #apply(after, finished, now) {
    const before = this.stored;
    this.stored = after;
    this.ticks.advance(now);
    const change = { now, before, after, finished, admitted: [], attempted: [], launched: [] };
    const isMoved = after.definition !== before.definition && this.#edit(before.definition, after.definition, now);
    this.ticks.setPaused(after.isPaused);

    for (const run of before.active) {
      const isKept = after.active.includes(run) || [...after.active, ...finished].some(({ id }) => id === run.id);
      this.require(isKept, () => `${run.idempotencyKey} has vanished.`);
    }
    // The old schedule's ticks are settled before the new one has any.
    for (const run of finished) if (run.reason === "schedule_changed") this.#update(run, change);
    if (isMoved && !isPaused(after.definition, before.state)) this.ticks.addPastInstant(now);
    for (const run of [...finished, ...after.active]) this.#update(run, change);
    this.#checkNoTickIsLeft(change);
    for (const rule of RULES) rule(this, change);

    for (const run of finished) {
      this.counters[run.status] += run.count ?? 1;
      this.oracle.runtime.note(`${run.status}: ${run.reason ?? run.cause}`);
      if (run.firedAt === null) this.allotted.delete(run.id);
      // The simulated engines repeat their `nextRunAt` in the result.
      const isPacing = after.definition.pacing && run.status === "completed" && run.cause !== "backfill";
      const wish = isPacing && run.result?.nextRunAt;
      if (wish) this.ticks.pace(Date.parse(wish), now, { isByHand: !isScheduled(run), granted: after.state.pacedAt });
    }
  }

  #edit(before, after, now) {
    const changes = (...fields) => fields.some((field) => !isDeepStrictEqual(before[field], after[field]));
    this.edits += 1;
    this.editedAt = now;
    if (this.allotted.size >= (before.maxRuns ?? Infinity)) this.ticks.excusedUpTo = now;
    if (after.maxRuns === null || (after.at && changes("at"))) this.allotted.clear();
    if (changes("budget", "timezone")) this.spent = [];
    return this.ticks.edit(after, now);
  }

  #update(run, change) {
    let entry = this.entries.get(run.id);
    if (entry?.run === run) return;
    this.require(!entry?.run.finishedAt, () => `${run.idempotencyKey} was ${entry.run.status}, and is ${run.status}.`);
    const attempts = entry?.run.attempts.at(-1)?.number ?? 0;
    if (!entry) {
      const tick = Date.parse(run.scheduledAt);
      entry = { tick, admittedAt: change.now, admittedUnder: change.after.definition, attemptsSent: new Set() };
      this.entries.set(run.id, entry);
      this.byTick.set(tick, [...(this.byTick.get(tick) ?? []), entry]);
      change.admitted.push(entry);
      if (isScheduled(run)) this.#takeTicks(run, tick, change);
    }
    entry.run = run;
    if (run.attempts.at(-1)?.number > attempts) change.attempted.push(entry);
    if (run.firedAt === null || entry.firedAt) return;
    entry.firedAt = change.now;
    entry.key = run.laneKey ?? change.after.definition.concurrencyKey;
    change.launched.push(entry);
  }

  /** A new row must stand for ticks that are due and have no other. */
  #takeTicks(run, first, { now, after: { definition } }) {
    const { idempotencyKey, status, reason, count = 1, lastScheduledAt = run.scheduledAt } = run;
    const last = Date.parse(lastScheduledAt);
    const taken = this.ticks.take(first, last);
    this.require(
      taken.length === count && taken[0] === first && taken.at(-1) === last,
      () => `${idempotencyKey} (${status}) stands for ${count} ticks, but ${taken.length} were due.`,
    );
    const isLate = now > first + definition.jitterSeconds * SECOND && first > this.editedAt;
    this.require(!(this.oracle.expectsPunctuality && isLate), () => `${idempotencyKey} is late, with no fault.`);
    const isRefused = status === "missed" || reason === "overlap" || reason === "too_many_active";
    if (definition.maxRuns !== null && !isRefused) this.allotted.add(run.id);
    this.oracle.runtime.note("ticks");
  }

  /** After a decision, the only due tick without a row may be one that is waiting out its jitter. */
  #checkNoTickIsLeft({ now, after, admitted }) {
    const { ticks } = this;
    // A person's run stands for the tick of its instant.
    for (const { tick } of admitted) ticks.take(tick);
    if (this.isUsedUp) ticks.excusedUpTo = now;
    const [tick, ...later] = ticks.required;
    const isInJitter = later.length === 0 && now < tick + after.definition.jitterSeconds * SECOND && !after.isPaused;
    this.require(tick === undefined || isInJitter, () => `The tick of ${iso(tick)} is not accounted for.`);
  }
}
