import { MINUTE, SECOND } from "./clock.ts";

const MOST_RETRIES = 6;
const WALL_LIMIT_MS = 15 * MINUTE;

/** An object's alarm, as the runtime keeps it. */
export class RuntimeAlarm {
  /** What `getAlarm` reads. */
  time = null;
  /** The handler that is running. */
  ringing = null;
  /** The runtime has dropped the alarm, through no fault of the object's. */
  isDropped = false;
  #object;
  #runtime;
  #retries = 0;
  #cancel = () => {};
  #isWaitingForHandler = false;

  constructor(object, runtime) {
    this.#object = object;
    this.#runtime = runtime;
  }

  set(wanted) {
    const { clock, random, faults } = this.#runtime;
    const time = wanted === null ? null : Math.max(wanted, clock.now);
    // The runtime takes this for no change, and then clears the alarm when its handler returns.
    const isOwnTime = time !== null && time === this.ringing?.time;
    this.#clear();
    this.isDropped = false;
    if (time === null || isOwnTime) return;
    let offsetMs = 0;
    if (random.chance(faults.earlyAlarm)) offsetMs = -random.span(10 * MINUTE);
    else if (random.chance(faults.lateAlarm)) offsetMs = random.span(MINUTE);
    this.#plan(time, time + offsetMs);
  }

  lose() {
    this.#clear();
    this.isDropped = true;
    this.#runtime.note("lost alarms");
    this.#runtime.trace?.(this.#object.name, "ALARM LOST");
  }

  /** It stays stored, but never rings. */
  stick() {
    const { time } = this;
    this.lose();
    this.time = time;
  }

  /** Rings now, whatever its time. */
  ring() {
    const { clock, random, faults, downUntil } = this.#runtime;
    const { time } = this;
    if (clock.now < downUntil) return this.#plan(time, downUntil);
    this.#isWaitingForHandler = this.ringing !== null;
    if (this.#isWaitingForHandler) return;
    if (random.chance(faults.lostAlarm)) return random.chance(0.5) ? this.lose() : this.stick();
    const retries = this.#retries;
    this.#clear();
    this.#handle(time, retries);
    if (random.chance(faults.doubledAlarm)) clock.after(random.span(5 * SECOND), () => this.ringAgain(time));
  }

  /** Delivers an alarm that has already rung. */
  ringAgain(time) {
    const { clock, downUntil } = this.#runtime;
    if (!this.ringing && clock.now >= downUntil) this.#handle(time, MOST_RETRIES);
  }

  /** The object has died, and its handler with it. */
  interrupt() {
    if (this.ringing) this.#endHandler(0, this.#runtime.random.span(2 * SECOND));
  }

  #handle(time, retries) {
    const { clock } = this.#runtime;
    const startedAt = clock.now;
    this.ringing = { time };
    this.#runtime.oracle.sawWake(this.#object);
    this.#object.turn(async (instance) => {
      this.#runtime.trace?.(this.#object.name, `alarm rings, ${startedAt - time} ms after its time`);
      try {
        await instance.host.alarm(time);
        instance.send(() => this.#endHandler());
      } catch (error) {
        this.#runtime.caught(error, this.#object.name);
        if (retries === MOST_RETRIES) this.isDropped = this.time === null;
        const retry = retries < MOST_RETRIES ? [retries + 1, 2 * SECOND * 2 ** retries] : [];
        instance.send(() => this.#endHandler(...retry));
      }
      if (clock.now - startedAt > WALL_LIMIT_MS) this.#runtime.fail(this.#object.name, "A handler ran for too long.");
    });
  }

  /** With a delay, the handler is run again, unless a new alarm has been set. */
  #endHandler(retries = 0, retryDelayMs = null) {
    const { now } = this.#runtime.clock;
    const { time } = this.ringing;
    this.ringing = null;
    if (this.#isWaitingForHandler) this.#plan(this.time, now);
    else if (this.time === null && retryDelayMs !== null) {
      this.#plan(time, now + retryDelayMs);
      this.#retries = retries;
    }
  }

  #plan(time, ringAt) {
    this.#cancel();
    this.#isWaitingForHandler = false;
    this.time = time;
    this.#cancel = this.#runtime.clock.at(ringAt, () => this.ring());
  }

  #clear() {
    this.#cancel();
    this.#isWaitingForHandler = false;
    this.time = null;
    this.#retries = 0;
  }
}
