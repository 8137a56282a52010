import { SECOND } from "../runtime/clock.ts";
import { SubscriptionWitness } from "./subscription-witness.ts";

/** No honest work needs this many wakes of one object in a second. */
const MOST_WAKES_IN_A_SECOND = 250;

/** Watches storage, alarms and the wire from outside Belfry, and stops the clock at the first broken promise. */
export class Oracle {
  /** Where nothing goes wrong, every tick is decided on its instant. */
  expectsPunctuality = false;
  /** Each alert that was raised, by id: `{ ledger, type }`. */
  alerts = new Map();
  /** Each life of each subscription, by name. The last is the latest. */
  #lives = new Map();
  #wakes = new Map();

  constructor(runtime) {
    this.runtime = runtime;
  }

  get living() {
    return [...this.#lives.values()].map((lives) => lives.at(-1)).filter(({ isDeleted }) => !isDeleted);
  }

  ledgerOf({ agent, id }) {
    return this.runtime.objects.subscription.get(`${agent}/${id}`)?.witness.ledger;
  }

  witnessFor(kind, object) {
    if (kind === "subscription") return new SubscriptionWitness(this, object);
    if (kind === "directory") return { sawTransaction: (statements) => this.#sawDirectoryChange(statements) };
    if (kind === "notifier") return { sawTransaction: (statements) => this.#sawNotifierChange(statements) };
    return null;
  }

  sawBirth(ledger) {
    this.#lives.set(ledger.name, [...(this.#lives.get(ledger.name) ?? []), ledger]);
    this.#checkListed(ledger);
  }

  sawDelivery({ agent, subscription, delivery, callback }) {
    const lives = this.#lives.get(`subscription ${agent}/${subscription}`);
    const ledger = lives.findLast(({ stored }) => stored.state.bornAt === callback.bornAt);
    ledger.sawDelivery(delivery, this.runtime.clock.now);
    this.runtime.note("deliveries");
  }

  sawGateOpen({ agent, subscription: id, runId }) {
    const entry = this.ledgerOf({ agent, id })?.entries.get(runId);
    if (entry) entry.isGateOpen = true;
  }

  sawWake(object) {
    const second = Math.floor(this.runtime.clock.now / SECOND);
    const last = this.#wakes.get(object);
    const count = last?.second === second ? last.count + 1 : 1;
    this.#wakes.set(object, { second, count });
    object.usage.requests += 1;
    if (count > MOST_WAKES_IN_A_SECOND) this.runtime.fail(object.name, `It spins: ${count} wakes in a second.`);
  }

  /** A limit binds a run if the Lane has known of it since before that run was admitted. */
  checkLane(ledger, { run, key, admittedAt }) {
    const peers = this.living.filter(({ stored }) => stored.state.agent === run.agent);
    const limits = peers
      .filter((peer) => peer.stored.definition.concurrencyKey === key && peer.limitKnownSince < admittedAt)
      .map((peer) => peer.stored.definition.concurrencyLimit);
    const out = peers.flatMap(({ stored, entries }) => stored.active.filter(({ id }) => entries.get(id).key === key));
    const limit = Math.min(...limits);
    ledger.require(out.length <= limit, () => `${out.length} runs hold the key ${key}, with a limit of ${limit}.`);
  }

  listingOf({ agent, id }) {
    for (const { storage } of this.runtime.objects.directory.values()) {
      const [listing] = storage.rows("listings", "key = ?", `${agent} ${encodeURIComponent(id)}`);
      if (listing) return listing;
    }
  }

  #sawDirectoryChange(statements) {
    if (!statements.some(({ query }) => query.startsWith("DELETE"))) return;
    for (const ledger of this.living) this.#checkListed(ledger);
  }

  /** What a person believes of a subscription's health is what the Notifier took in last. */
  #sawNotifierChange([{ query, params }]) {
    if (!query.includes("INTO queue")) return;
    const { ledger, type } = this.alerts.get(JSON.parse(params[0]).seenIds.at(-1)) ?? {};
    if (/failing|recovered/.test(type)) ledger.isSaidToFail = type === "subscription.failing";
  }

  #checkListed(ledger) {
    ledger.require(this.listingOf(ledger.stored.state), () => "It can fire, and is not listed.");
  }
}
