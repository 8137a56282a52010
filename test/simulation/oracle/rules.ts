import { HISTORY_MS, LIMITS } from "../../../src/contract/limits.ts";
import { periodEnd } from "../../../src/schedule/zone.ts";
import { MINUTE, SECOND } from "../runtime/clock.ts";
import { isScheduled } from "./due-ticks.ts";

// Each rule gets a ledger and one durable change: `before` and `after`, the runs that it `finished`, and the entries
// that it `admitted`, `launched` (sent for the first time) and `attempted` (sent, first or again).

const isOut = ({ firedAt }) => firedAt !== null;
const isRival = ({ cause }) => cause !== "backfill";

/** A backlog's runs do not drop or replace each other. */
const mayBeBacklog = (run, { catchUp }) => catchUp.policy === "all" && isScheduled(run);

function onlyAPersonRepeatsATick(ledger, { admitted, now }) {
  for (const entry of admitted) {
    const { run, tick } = entry;
    if (run.cause === "retry" || tick < now - HISTORY_MS) continue;
    const all = ledger.byTick.get(tick);
    const others = all.filter((other) => other !== entry && (other.admittedAt < now || other.run.id < run.id));
    const isRepeat = others.some((other) => run.cause !== "backfill" || isOut(other.run) || !other.run.finishedAt);
    ledger.require(!isRepeat, () => `${run.idempotencyKey} (${run.cause}) repeats a tick under a second id.`);
  }
}

function overlapPolicyHolds(ledger, { before, after, admitted, finished, launched }) {
  const { definition } = after;
  const { overlap } = definition;
  for (const { run } of admitted) {
    if (run.reason === "overlap") {
      const hasRival = [...before.active, ...after.active, ...finished].some(
        (other) => other !== run && isRival(other),
      );
      const maySkip = isRival(run) && hasRival && (overlap === "skip" || overlap === "queue-one");
      ledger.require(maySkip, () => `${run.idempotencyKey} was skipped without cause, under ${overlap}.`);
    } else if (!run.finishedAt && isRival(run) && !mayBeBacklog(run, definition)) {
      const rivals = after.active.filter((other) => other.order < run.order && isRival(other));
      const isBarred = overlap === "skip" ? rivals.length > 0 : overlap === "queue-one" && !rivals.every(isOut);
      ledger.require(!isBarred, () => `${run.idempotencyKey} was admitted against the policy ${overlap}.`);
    }
  }
  for (const { run, admittedUnder } of launched) {
    if (admittedUnder.overlap !== "replace" || !isRival(run) || mayBeBacklog(run, admittedUnder)) continue;
    const survivor = after.active.find((other) => other.order < run.order && isRival(other));
    ledger.require(!survivor, () => `${run.idempotencyKey} did not replace ${survivor.idempotencyKey}.`);
  }
  ledger.require(after.active.length <= LIMITS.activeRuns, () => `${after.active.length} runs are active.`);
}

function concurrencyLimitHolds(ledger, { after, launched }) {
  const { overlap, concurrencyLimit } = after.definition;
  for (const entry of launched) {
    if (entry.key !== null) ledger.oracle.checkLane(ledger, entry);
    else if (overlap !== "allow") {
      const out = after.active.filter(isOut).length;
      ledger.require(out <= concurrencyLimit, () => `${out} runs are out, with a limit of ${concurrencyLimit}.`);
    }
  }
}

function nothingWaitsWithoutCause(ledger, { after: { active } }) {
  const isStuck = active.length > 0 && active.every(({ phase }) => phase.is === "held");
  ledger.require(!isStuck, () => `${active[0].idempotencyKey} is held, with nothing in its way.`);
}

function onlyWantedRunsAreSent(ledger, { after, attempted, now }) {
  const { catchUp, jitterSeconds } = after.definition;
  for (const { run, tick, admittedAt, admittedUnder, firedAt } of attempted) {
    const jitterMs = Math.max(jitterSeconds, admittedUnder.jitterSeconds) * SECOND;
    const ageMs = now - (isScheduled(run) ? Math.min(tick + jitterMs, admittedAt) : admittedAt);
    ledger.require(ageMs < catchUp.windowSeconds * SECOND, () => `${run.idempotencyKey} was sent past its window.`);
    ledger.require(!(after.isPaused && isScheduled(run)), () => `${run.idempotencyKey} was sent during a pause.`);

    const isOver = run.attempts.slice(0, -1).some(({ outcome }) => outcome !== "unavailable" && outcome !== "error");
    ledger.require(!isOver, () => `${run.idempotencyKey} was sent again after an answer that forbids it.`);
    // Backoff doubles up to at least 7.5 minutes, a 5xx restarts it, and an edit may cut it short.
    const mostAttempts = 12 + LIMITS.maxAttempts + ledger.edits + (now - firedAt) / (7.5 * MINUTE);
    ledger.require(run.attempts.at(-1).number <= mostAttempts, () => `${run.idempotencyKey} is sent too often.`);
  }
}

function wantedTicksAreNotGivenUp(ledger, { after, finished, now }) {
  const { policy, windowSeconds, graceSeconds } = after.definition.catchUp;
  const wantedMs = Math.min(windowSeconds, policy === "skip" ? graceSeconds : Infinity) * SECOND;
  for (const run of finished) {
    if (!(run.reason === "catch_up" || run.reason === "unavailable")) continue;
    const { tick, admittedAt } = ledger.entries.get(run.id);
    const last = Date.parse(run.lastScheduledAt ?? run.scheduledAt);
    const isOld = now - (isScheduled(run) ? last : admittedAt) >= wantedMs;
    const isOvertaken = ledger.ticks.newest > Math.max(tick, last);
    ledger.require(isOld || isOvertaken, () => `${run.idempotencyKey} was given up while it was wanted.`);
  }
}

function spendingIsBounded(ledger, { after, admitted, launched, now }) {
  const { gate, budget, timezone, maxRuns } = after.definition;
  for (const { run, isGateOpen } of launched) {
    ledger.require(!gate || !isScheduled(run) || isGateOpen, () => `${run.idempotencyKey} went past its gate.`);
    if (!budget?.runs) continue;
    const until = periodEnd(now, budget.per, timezone);
    const spent = ledger.spent.filter((end) => end === until);
    ledger.require(!isScheduled(run) || spent.length < budget.runs, () => `${run.idempotencyKey} is over budget.`);
    ledger.spent = [...spent, until];
  }
  if (maxRuns === null || !admitted.some(({ run }) => ledger.allotted.has(run.id))) return;
  const runs = [...ledger.allotted].map((id) => ledger.entries.get(id).run);
  const counted = runs.filter((run) => isOut(run) || !run.finishedAt).length;
  ledger.require(counted <= maxRuns, () => `There are ${counted} runs, with a maxRuns of ${maxRuns}.`);
}

function completedRunsWereDelivered(ledger, { finished }) {
  for (const run of finished) {
    const wasSent = run.status !== "completed" || ledger.wasSent(run.id);
    ledger.require(wasSent, () => `${run.idempotencyKey} is completed, but never reached its target.`);
  }
}

export const RULES = [
  onlyAPersonRepeatsATick,
  overlapPolicyHolds,
  concurrencyLimitHolds,
  nothingWaitsWithoutCause,
  onlyWantedRunsAreSent,
  wantedTicksAreNotGivenUp,
  spendingIsBounded,
  completedRunsWereDelivered,
];
