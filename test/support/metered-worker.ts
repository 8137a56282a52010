// Belfry's Worker, with each object logging what a request to it would be billed for.
import { idFloor } from "../../src/core/run-id.ts";
import * as belfry from "../../src/index.ts";

export { Dispatcher } from "../../src/index.ts";

function metered(Base) {
  return class extends Base {
    cursors = [];
    alarmsSet = 0;

    constructor(ctx, env) {
      super(ctx, env);
      const { storage } = ctx;
      const [exec, setAlarm] = [storage.sql.exec.bind(storage.sql), storage.setAlarm.bind(storage)];
      this.unmetered = exec;
      storage.sql.exec = (...args) => this.cursors[this.cursors.push(exec(...args)) - 1];
      storage.setAlarm = (at) => ++this.alarmsSet && setAlarm(at);
    }

    async meter(call, work) {
      const at = Date.now();
      try {
        return await work();
      } finally {
        const total = (field) => this.cursors.reduce((sum, cursor) => sum + cursor[field], 0);
        const usage = { rowsRead: total("rowsRead"), rowsWritten: total("rowsWritten") + this.alarmsSet };
        console.log(
          JSON.stringify({ object: Base.name, name: this.ctx.id.name, call, at, awakeMs: Date.now() - at, ...usage }),
        );
        this.cursors = [];
        this.alarmsSet = 0;
      }
    }

    invoke(method, args) {
      return this.meter(method, () => super.invoke(method, args));
    }

    alarm(info) {
      return this.meter("alarm", () => super.alarm(info));
    }

    /** Completed runs, a second apart from this time on, as if the subscription had been running then. */
    plant(from, count) {
      for (let at = from; at < from + count * 1000; at += 1000) {
        this.unmetered("INSERT INTO runs VALUES (?, 'completed', 1, ?, '{}')", `${idFloor(at)}0000`, at);
      }
    }
  };
}

export const Subscription = metered(belfry.Subscription);
export const Directory = metered(belfry.Directory);
export const Lane = metered(belfry.Lane);
export const Notifier = metered(belfry.Notifier);
export const Keyring = metered(belfry.Keyring);

export default {
  async fetch(request, env, context) {
    if (!request.url.endsWith("/v1/plant")) return belfry.default.fetch(request, env, context);
    const { name, from, count } = await request.json();
    await context.exports.Subscription.getByName(name).plant(from, count);
    return new Response();
  },
};
