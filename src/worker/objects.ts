import { DurableObject } from "cloudflare:workers";
import { transmit } from "../dispatch/wire.ts";
import { Crowds } from "../objects/crowds.ts";
import { DirectoryHost } from "../objects/directory.ts";
import { KeyringHost } from "../objects/keyring.ts";
import { LaneHost } from "../objects/lane.ts";
import { NotifierHost } from "../objects/notifier.ts";
import type { Platform, SqlValue } from "../objects/platform.ts";
import { SubscriptionHost } from "../objects/subscription/host.ts";
import { type Env, settingsOf } from "../settings.ts";
import { peersOf } from "./peers.ts";

const crowds = new Crowds();

type Host = object & { alarm?(scheduledTime: number): Promise<void> };

/** A Durable Object that gives its host a Platform, and passes on calls and alarms. */
abstract class Hosting extends DurableObject<Env> {
  protected abstract readonly host: Host;

  invoke(method: string, args: unknown[]): unknown {
    return Reflect.apply(Reflect.get(this.host, method), this.host, args);
  }

  override async alarm(info?: AlarmInvocationInfo): Promise<void> {
    await this.host.alarm?.(info?.scheduledTime ?? Date.now());
  }
}

export class Subscription extends Hosting {
  protected readonly host: Host = new SubscriptionHost(platformOf(this.ctx, this.env));
}

export class Directory extends Hosting {
  protected readonly host: Host = new DirectoryHost(platformOf(this.ctx, this.env));
}

export class Lane extends Hosting {
  protected readonly host: Host = new LaneHost(platformOf(this.ctx, this.env));
}

export class Notifier extends Hosting {
  protected readonly host: Host = new NotifierHost(platformOf(this.ctx, this.env));
}

export class Keyring extends Hosting {
  protected readonly host: Host = new KeyringHost(platformOf(this.ctx, this.env));
}

function platformOf(ctx: DurableObjectState, env: Env): Platform {
  const { storage } = ctx;
  const settings = settingsOf(env);
  return {
    settings,
    peers: peersOf(ctx, settings),
    crowds,
    transmit: (request, cues) => transmit(fetch, request, cues),
    now: () => Date.now(),
    setTimer: (delayMs, callback) => {
      const timer = setTimeout(callback, delayMs);
      return () => clearTimeout(timer);
    },
    keepAlive: (work) => ctx.waitUntil(work),
    log: (entry) => console.warn(JSON.stringify({ ...entry, channel: settings.channel })),
    sql: <Row>(query: string, ...params: SqlValue[]) => storage.sql.exec(query, ...params).toArray() as Row[],
    transaction: (work) => storage.transactionSync(work),
    deleteAll: () => storage.deleteAll(),
    getAlarm: () => storage.getAlarm(),
    // A write that fails resets the object, so there is nothing to wait for.
    setAlarm: (at) => void storage.setAlarm(at),
  };
}
