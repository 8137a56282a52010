import { Job } from "./job.ts";
import { Random } from "./random.ts";
import { Runtime } from "./runtime/runtime.ts";

export { DAY, HOUR, MINUTE, SECOND } from "./runtime/clock.ts";

/**
 * Belfry's real objects in virtual time, watched by the oracle. Nothing goes wrong unless it is made to.
 * A time is epoch milliseconds, an ISO time in UTC such as "2027-01-09T08:00", or "10:02" on the first day.
 * @example
 * const world = new World("2027-01-04T07:30");
 * const job = await world.register({ cron: "0 * * * *" });
 * await world.downUntil("10:02");
 * expect(job.sent).toEqual(["10:00 at 10:02"]);
 */
export class World {
  #firstDay;
  #jobs = 0;

  /** By default it starts on a Monday morning. */
  constructor(start = "2027-01-04T07:30", seed = 1) {
    const now = this.instant(start);
    this.#firstDay = this.iso(now).slice(0, "2027-01-04T".length);
    this.runtime = new Runtime(now, new Random(seed));
  }

  get now() {
    return this.runtime.clock.now;
  }

  /** What has arrived at the notify URL. */
  get alerts() {
    return this.runtime.inbox.alerts;
  }

  /** A subscription that is yet to be registered. */
  job(id = `job-${++this.#jobs}`, agent = "agent") {
    return new Job(this, { agent, id });
  }

  /** `behaviour` sets the target's `on…` functions. */
  async register(fields, behaviour = {}) {
    const job = this.job();
    Object.assign(job.target, behaviour);
    await job.put(fields);
    return job;
  }

  advance(durationMs) {
    return this.until(this.now + durationMs);
  }

  until(time) {
    return this.runtime.clock.runUntil(this.instant(time));
  }

  /** Belfry crashes now, and is back at that time. */
  downUntil(time) {
    this.runtime.goDown(this.instant(time));
    return this.until(time);
  }

  /** Runs the clock until a call is answered, and through whatever else that instant holds. */
  async settle(call) {
    let isPending = true;
    Promise.allSettled([call]).then(() => {
      isPending = false;
    });
    await this.runtime.clock.runWhile(() => isPending);
    await this.advance(0);
    return call;
  }

  /** Does something to an object as a step of the clock, now. */
  step(run) {
    this.runtime.clock.after(0, run);
    return this.advance(0);
  }

  instant(time) {
    if (typeof time === "number") return time;
    return Date.parse(`${time.includes("T") ? "" : this.#firstDay}${time.replace(/Z$/, "")}Z`);
  }

  iso(time) {
    return new Date(this.instant(time)).toISOString();
  }

  /** The shortest way to write a time. */
  brief(time) {
    return this.iso(time)
      .replace(this.#firstDay, "")
      .replace(/(:00)?\.000Z$|Z$/, "");
  }
}
