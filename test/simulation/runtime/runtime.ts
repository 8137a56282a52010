import { SWEEP_EVERY_MS } from "../../../src/core/watchdog.ts";
import { Crowds } from "../../../src/objects/crowds.ts";
import { DirectoryHost } from "../../../src/objects/directory.ts";
import { LaneHost } from "../../../src/objects/lane.ts";
import { NotifierHost } from "../../../src/objects/notifier.ts";
import { SubscriptionHost } from "../../../src/objects/subscription/host.ts";
import { settingsOf } from "../../../src/settings.ts";
import { Oracle } from "../oracle/oracle.ts";
import { Clock } from "./clock.ts";
import { DurableObject } from "./durable-object.ts";
import { isInjected, NO_FAULTS } from "./faults.ts";
import { outsider, peersOf } from "./network.ts";

const HOSTS = { subscription: SubscriptionHost, directory: DirectoryHost, lane: LaneHost, notifier: NotifierHost };

/** A broken promise. `subject` is the name of the object that broke it. */
export class Violation extends Error {
  constructor(subject, message, now) {
    super(`${new Date(now).toISOString()} ${subject}: ${message}`);
    this.subject = subject;
  }
}

/** Cloudflare, as far as Belfry's objects can tell. */
export class Runtime {
  settings = settingsOf({ NOTIFY_URL: "https://alerts.example.com/" });
  crowds = new Crowds();
  faults = NO_FAULTS;
  downUntil = 0;
  hasCronTrigger = true;
  /** By kind, then by key. */
  objects = { subscription: new Map(), directory: new Map(), lane: new Map(), notifier: new Map() };
  targets = new Map();
  inbox = { alerts: [], onAlert: () => {} };
  logs = [];
  /** How often each kind of thing has happened. */
  tally = {};
  /** If set, gets an object's name and a line for all that happens to it. */
  trace = null;

  constructor(start, random) {
    this.clock = new Clock(start);
    this.random = random;
    this.oracle = new Oracle(this);
    this.peers = peersOf(this, outsider());
    this.#planSweep();
  }

  object(kind, key) {
    const known = this.objects[kind].get(key);
    if (known) return known;
    const object = new DurableObject(this, `${kind} ${key}`, HOSTS[kind]);
    object.witness = this.oracle.witnessFor(kind, object);
    this.objects[kind].set(key, object);
    return object;
  }

  get everyObject() {
    return Object.values(this.objects).flatMap((byKey) => [...byKey.values()]);
  }

  targetOf({ agent, subscription }) {
    return this.targets.get(`${agent}/${subscription}`);
  }

  /** Resets every object, as a deploy does. Until the given time, calls fail and no alarm rings. */
  goDown(until) {
    this.downUntil = Math.max(this.downUntil, until);
    for (const object of this.everyObject) object.crash();
  }

  note(kind) {
    this.tally[kind] = (this.tally[kind] ?? 0) + 1;
  }

  log(entry, subject) {
    this.logs.push(entry);
    if (entry.event === "job.failed" || entry.event === "watchdog.failed") this.caught(entry.error, subject);
  }

  caught(error, subject) {
    if (isInjected(error)) this.trace?.(subject, String(error));
    else this.fail(subject, `It threw ${error.stack ?? error}`);
  }

  fail(subject, message) {
    this.clock.fail(new Violation(subject, message, this.clock.now));
  }

  close() {
    for (const { storage } of this.everyObject) storage.close();
  }

  /** The Cron Trigger's work. It leaves out the shards that were never called, which have nothing to check. */
  sweep() {
    return Promise.allSettled([...this.objects.directory.keys()].map((shard) => this.peers.directory(shard).sweep()));
  }

  #planSweep() {
    const { clock } = this;
    clock.at((Math.floor(clock.now / SWEEP_EVERY_MS) + 1) * SWEEP_EVERY_MS, () => {
      this.sweep();
      if (this.hasCronTrigger) this.#planSweep();
    });
  }
}
