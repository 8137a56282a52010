import { RuntimeAlarm } from "./alarm.ts";
import { MINUTE, SECOND } from "./clock.ts";
import { transmitterOf } from "./dispatcher.ts";
import { injected } from "./faults.ts";
import { peersOf } from "./network.ts";
import { Storage } from "./storage.ts";

const EVICTED_AFTER_MS = 2 * MINUTE;

/**
 * A Durable Object around one of Belfry's own hosts. It works in turns: a turn's writes and alarm become durable
 * together, and only then do its messages leave. A crash loses the whole turn, or some of its messages.
 */
export class DurableObject {
  storage = new Storage();
  alarm;
  /** What Cloudflare would bill. */
  usage = { requests: 0, alarmsSet: 0 };
  /** Is told of each durable change. */
  witness = null;
  #runtime;
  #Host;
  #instance = null;
  #turn = null;
  #lastTurnAt = 0;
  #nextCrash = null;

  constructor(runtime, name, Host) {
    this.name = name;
    this.#runtime = runtime;
    this.#Host = Host;
    this.alarm = new RuntimeAlarm(this, runtime);
  }

  /** Takes a call, and answers with `{ value }` or `{ error }`. */
  receive(method, args, answer) {
    const runtime = this.#runtime;
    if (runtime.clock.now < runtime.downUntil) return answer({ error: injected("Belfry is down") });
    this.usage.requests += 1;
    this.turn(async (instance) => {
      runtime.trace?.(this.name, `${method} ${JSON.stringify(args)}`);
      instance.callers.add(answer);
      const result = {};
      try {
        result.value = structuredClone(await instance.host[method](...args));
      } catch (error) {
        runtime.caught(error, this.name);
        result.error = error;
      }
      instance.send(() => instance.callers.delete(answer) && answer(result));
    });
  }

  turn(work) {
    const { clock, random, faults } = this.#runtime;
    const isForgotten = clock.now - this.#lastTurnAt > EVICTED_AFTER_MS || random.chance(faults.eviction);
    if (isForgotten && this.#isIdle()) this.#instance = null;
    this.#lastTurnAt = clock.now;
    this.#instance ??= this.#boot();

    const crash = this.#nextCrash ?? (random.chance(faults.crash) && { isLost: random.chance(0.5), isRandom: true });
    const turn = { crash, isLost: crash?.isLost, messages: [], alarm: undefined };
    this.#nextCrash = null;
    this.#turn = turn;
    if (turn.isLost) this.storage.begin();
    clock.atEndOfStep(() => this.#endTurn(turn));
    work(this.#instance);
  }

  /** None of that turn's messages leave. With `isLost`, its writes are lost too. */
  crashInNextTurn({ isLost }) {
    this.#nextCrash = { isLost };
  }

  crash() {
    const instance = this.#instance;
    if (!instance) return;
    this.#instance = null;
    this.#runtime.note("crashes");
    this.#runtime.trace?.(this.name, "CRASH");
    for (const cancel of instance.timers) cancel();
    for (const answer of instance.callers) answer({ error: injected("the object was reset") });
    this.alarm.interrupt();
  }

  #endTurn({ crash, isLost, messages, alarm }) {
    const { random, trace } = this.#runtime;
    this.#turn = null;
    if (isLost) {
      this.storage.rollBack();
      trace?.(this.name, "this turn's writes and messages are lost");
    } else {
      if (alarm !== undefined) this.alarm.set(alarm);
      if (alarm) trace?.(this.name, `alarm set for ${new Date(alarm).toISOString()}`);
      if (crash) messages.length = crash.isRandom ? random.int(0, messages.length) : 0;
      for (const send of messages) send();
    }
    if (crash) this.crash();
    this.witness?.sawTurnEnd?.();
  }

  #isIdle() {
    const instance = this.#instance;
    return instance !== null && instance.timers.size + instance.callers.size + instance.pendingCalls === 0;
  }

  #boot() {
    const instance = {
      name: this.name,
      timers: new Set(),
      callers: new Set(),
      pendingCalls: 0,
      send: (message) => this.#turn.messages.push(message),
      /** Goes on with this instance's work, and returns whether it is still alive. */
      resume: (work) => {
        const isAlive = this.#instance === instance;
        if (isAlive) this.turn(work);
        return isAlive;
      },
    };
    instance.host = new this.#Host(this.#platformOf(instance));
    return instance;
  }

  #platformOf(instance) {
    const runtime = this.#runtime;
    const { clock, random } = runtime;
    const { storage } = this;
    const witness = () => (this.#turn.isLost ? null : this.witness);
    let writes = null;
    return {
      settings: runtime.settings,
      peers: peersOf(runtime, instance),
      crowds: runtime.crowds,
      transmit: transmitterOf(runtime, instance),
      now: () => clock.now,
      keepAlive: (work) => work.catch((error) => runtime.caught(error, this.name)),
      log: (entry) => runtime.log(entry, this.name),
      setTimer: (delayMs, callback) => this.#setTimer(instance, delayMs, callback),
      sql(query, ...params) {
        if (random.chance(runtime.faults.storageError)) throw injected("a storage error");
        writes?.push({ query, params });
        return storage.sql(query, ...params);
      },
      transaction(work) {
        const statements = [];
        writes = statements;
        const value = storage.transaction(work);
        writes = null;
        witness()?.sawTransaction(statements);
        return value;
      },
      deleteAll: async () => {
        storage.dropTables();
        this.#turn.alarm = null;
        witness()?.sawErasure();
      },
      getAlarm: async () => (this.#turn.alarm === undefined ? this.alarm.time : this.#turn.alarm),
      setAlarm: (at) => {
        this.usage.alarmsSet += 1;
        this.#turn.alarm = at;
      },
    };
  }

  #setTimer(instance, delayMs, callback) {
    const { clock, random, faults } = this.#runtime;
    const lateMs = random.chance(faults.lateTimer) ? random.span(20 * SECOND) : 0;
    const cancel = clock.after(delayMs + lateMs, () =>
      instance.resume(() => {
        instance.timers.delete(cancel);
        try {
          callback();
        } catch (error) {
          this.#runtime.caught(error, this.name);
        }
      }),
    );
    instance.timers.add(cancel);
    return () => instance.timers.delete(cancel) && cancel();
  }
}
