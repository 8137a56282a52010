// The two peers on Durable Objects. Neither has zones, which a tick every 20 seconds does not notice.
import { DurableObject } from "cloudflare:workers";
import { Agent } from "agents";
import { CRON, PERIOD_MS } from "./contender.ts";

interface Job {
  url: string;
  startAt: number;
}

async function post(url: string): Promise<void> {
  await (await fetch(url, { method: "POST", body: "{}" })).text();
}

export class SdkAgent extends Agent {
  async register(job: Job): Promise<void> {
    await this.schedule(CRON, "tick", job);
  }

  async tick({ url, startAt }: Job): Promise<void> {
    if (Date.now() >= startAt) await post(url);
  }
}

export class BareAlarm extends DurableObject {
  async register({ url, startAt }: Job): Promise<void> {
    this.ctx.storage.kv.put("url", url);
    await this.ctx.storage.setAlarm(startAt);
  }

  override async alarm(): Promise<void> {
    await post(this.ctx.storage.kv.get("url"));
    await this.ctx.storage.setAlarm((Math.floor(Date.now() / PERIOD_MS) + 1) * PERIOD_MS);
  }
}

export default {
  async fetch(request: Request, _env: unknown, context: ExecutionContext): Promise<Response> {
    const { objectClass, name, job } = await request.json();
    await context.exports[objectClass].getByName(name).register(job);
    return new Response();
  },
};
