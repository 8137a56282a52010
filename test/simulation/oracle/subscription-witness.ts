import { viewOfRun } from "../../../src/core/run-view.ts";
import { SECOND } from "../runtime/clock.ts";
import { iso, isPaused } from "./due-ticks.ts";
import { Ledger } from "./ledger.ts";

const ADDS_HISTORY = /^INSERT INTO runs|^UPDATE runs/;
/** Work under way is covered by an alarm a second later, and an alarm may be put off by as much again. */
const SLACK_MS = 2 * SECOND + 1;

/** Reads what a subscription's object has made durable, and hands it to the ledger of its present life. */
export class SubscriptionWitness {
  ledger = null;
  #oracle;
  #object;
  /** The rows of the table `parts`, by name. One that is not written keeps its identity. */
  #parts = new Map();

  constructor(oracle, object) {
    this.#oracle = oracle;
    this.#object = object;
  }

  sawTransaction(statements) {
    const stored = this.#storedAfter(statements);
    if (!stored) return;
    const { clock, trace } = this.#oracle.runtime;
    const { name } = this.#object;
    if (this.ledger?.stored.state.bornAt !== stored.state.bornAt) {
      this.ledger = new Ledger(this.#oracle, name, stored, clock.now);
      return this.#oracle.sawBirth(this.ledger);
    }
    const rows = statements.filter(({ query }) => ADDS_HISTORY.test(query)).map(({ params }) => params[4]);
    const finished = [...new Set(rows)].map((json) => JSON.parse(json).run);
    trace?.(name, `stored ${describe(stored, finished)}`);
    this.ledger.record(stored, finished, clock.now);
  }

  sawErasure() {
    if (this.ledger) this.ledger.isDeleted = true;
    this.ledger = null;
    this.#parts.clear();
  }

  /** Pending work has an alarm. A handler that is running counts as one, since it is run again if it dies. */
  sawTurnEnd() {
    const { ledger } = this;
    const { alarm } = this.#object;
    if (!ledger || alarm.ringing || alarm.isDropped) return;
    const needed = Math.max(neededAt(ledger), this.#oracle.runtime.clock.now);
    const describe = () => `There is work for ${iso(needed)}, and the alarm is ${alarm.time && iso(alarm.time)}.`;
    ledger.require((alarm.time ?? Infinity) <= needed + SLACK_MS, describe);
  }

  /** Follows the writes, which is much quicker than reading every row again. */
  #storedAfter(statements) {
    const parts = this.#parts;
    for (const { query, params } of statements) {
      const [name, json] = params;
      if (query.startsWith("INSERT INTO parts")) parts.set(name, JSON.parse(json));
      else if (query.startsWith("DELETE FROM parts")) name ? parts.delete(name) : parts.clear();
    }
    if (parts.size === 0) return null;

    const definition = parts.get("definition");
    const { state, claim } = parts.get("state");
    const view = (run) => {
      const { order, phase, lane } = run;
      run.view ??= { ...viewOfRun(state, run), order, phase, laneKey: lane?.key };
      return run.view;
    };
    const active = [...parts.values()].filter(({ phase }) => phase).map(view);
    const claimed = claim && { at: claim.at, run: view(claim.run) };
    return { definition, state, isPaused: isPaused(definition, state), active, claim: claimed };
  }
}

/** By when the object has to wake. */
function neededAt({ stored: { definition, state, active }, upcomingTick, entries }) {
  const runs = active.map(({ id, phase }) => {
    if (phase.is === "sending" || phase.is === "gating") return 0;
    if (phase.is === "backoff") return phase.until;
    if (phase.is !== "open") return entries.get(id).admittedAt + definition.catchUp.windowSeconds * SECOND;
    const seconds = phase.status === "waiting" ? definition.waitingTimeoutSeconds : definition.timeoutSeconds;
    const deadline = Math.min(phase.since + (seconds ?? Infinity) * SECOND, phase.leaseUntil ?? Infinity);
    return Math.min(Math.max(deadline, phase.reprievedUntil), phase.pollAt ?? Infinity);
  });
  const errands = state.outbox.length > 0 ? Math.max(...state.outbox.map(({ dueAt }) => dueAt)) : Infinity;
  return Math.min((upcomingTick ?? Infinity) + definition.jitterSeconds * SECOND, ...runs, errands);
}

function describe({ active, claim, isPaused }, finished) {
  const runs = [...finished, ...active].map(({ idempotencyKey, cause, status, reason, count }) =>
    [idempotencyKey, cause, status, reason, count && `×${count}`].filter(Boolean).join(" "),
  );
  return (
    [isPaused && "paused", claim && `a claim on ${iso(claim.at)}`, ...runs].filter(Boolean).join("; ") || "no runs"
  );
}
