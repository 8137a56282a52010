import { nextTick } from "node:process";
import { setImmediate } from "node:timers/promises";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const STEPS_BETWEEN_BREATHS = 5000;

/** Virtual time. A step is one event and all the promise callbacks that follow from it. */
export class Clock {
  now;
  steps = 0;
  /** Latest first, so that the next is taken from the end. */
  #events = [];
  #atEndOfStep = [];
  #failure = null;

  constructor(now) {
    this.now = now;
  }

  /** Events of one instant run in the order in which they were planned. Returns a function that cancels this one. */
  at(time, run) {
    const event = { time: Math.max(Math.round(time), this.now), run };
    this.#events.splice(this.#placeFor(event.time), 0, event);
    return () => {
      event.run = null;
    };
  }

  after(delayMs, run) {
    return this.at(this.now + delayMs, run);
  }

  atEndOfStep(run) {
    this.#atEndOfStep.push(run);
  }

  /** Stops the clock after this step. A throw would not do, since the code under test might catch it. */
  fail(error) {
    this.#failure ??= error;
  }

  async runUntil(time) {
    await this.runWhile(() => this.#events.at(-1)?.time <= time);
    this.now = Math.max(this.now, time);
  }

  async runWhile(condition) {
    await setImmediate();
    while (condition()) {
      const { time, run } = this.#events.pop();
      if (!run) continue;
      this.now = time;
      run();
      // From inside a promise callback, nextTick waits for all the others, and costs far less than setImmediate.
      await new Promise(nextTick);
      while (this.#atEndOfStep.length > 0) this.#atEndOfStep.shift()();
      if (this.#failure) throw this.#failure;
      if (++this.steps % STEPS_BETWEEN_BREATHS === 0) await setImmediate();
    }
  }

  /** The number of events that are later than this time. */
  #placeFor(time) {
    let [low, high] = [0, this.#events.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#events[middle].time > time) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
