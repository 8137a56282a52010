export const ADMIN = { name: "admin", access: "admin", agent: null, target: null, minIntervalSeconds: null };
export const TARGET_URL = "https://target.example.com/run";

/**
 * A subscription and its target. Each method is a call to the subscription's object, and runs the clock until it is
 * answered. A refusal is thrown.
 */
export class Job {
  /**
   * Set its `on…` functions to change how it answers. They return `{ status?, afterMs?, retryAfter?, report? }`,
   * where `status` is an HTTP status or "unreachable". A gate adds `fire` and `payload`. The default is success at once.
   */
  target = {
    deliveries: [],
    cancellations: [],
    onStart: (_delivery) => {},
    onGate: (_delivery) => {},
    onPoll: (_runId) => ({ report: { status: "running" } }),
    onCancel: (_runId) => {},
  };
  #world;

  constructor(world, name) {
    const key = `${name.agent}/${name.id}`;
    this.#world = world;
    this.name = name;
    this.object = world.runtime.object("subscription", key);
    /** The object's own methods, for calls that must not run the clock. */
    this.stub = world.runtime.peers.subscription(name);
    world.runtime.targets.set(key, this.target);
  }

  /** What a PUT, or with `isPatch` a PATCH, hands to the object. */
  request(fields, isPatch = false) {
    const whole = isPatch ? fields : { ...fields, target: { url: TARGET_URL, ...fields.target } };
    return { ...this.name, fields: whole, isPatch, caller: ADMIN, source: "api", origin: "https://belfry.example.com" };
  }

  put = (fields) => this.#call("define", this.request(fields));
  edit = (fields) => this.#call("define", this.request(fields, true));
  delete = () => this.#call("remove", this.name, ADMIN);
  pause = () => this.#call("steer", { type: "pause", by: "admin", reason: null }, ADMIN);
  resume = () => this.#call("steer", { type: "resume", by: "admin", reason: null }, ADMIN);
  trigger = async (request = {}) => (await this.#call("trigger", request, ADMIN)).run;
  cancel = (runId) => this.#call("cancel", runId, ADMIN);
  report = (runId, report) => this.#call("report", runId, report, ADMIN);
  backfill = (from, to) => this.#call("backfill", { from: this.#world.iso(from), to: this.#world.iso(to) }, ADMIN);
  read = () => this.#call("get", "urls");

  /** The whole history, oldest first. */
  async runs(cursor?) {
    const { runs, nextCursor } = await this.#call("listRuns", { cursor, limit: 200 });
    return [...(nextCursor ? await this.runs(nextCursor) : []), ...runs.reverse()];
  }

  /** The history in brief, such as `["08:00 missed catch_up ×2", "10:00 completed"]`. */
  async history() {
    return (await this.runs()).map(({ scheduledAt, status, reason, count }) =>
      [this.#world.brief(scheduledAt), status, reason, count > 1 && `×${count}`].filter(Boolean).join(" "),
    );
  }

  /** The tick of each request that the target got, and when it was sent if not on that instant: `"08:00 at 10:02"`. */
  get sent() {
    return this.target.deliveries.map(({ schedule, sentAt }) =>
      [...new Set([schedule.scheduledAt, sentAt].map((time) => this.#world.brief(time)))].join(" at "),
    );
  }

  async #call(method, ...args) {
    const result = await this.#world.settle(this.stub[method](...args));
    if (!result.ok) throw new Error(`${result.problem.code}: ${result.problem.detail}`);
    return result.value;
  }
}
