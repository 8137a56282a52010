import { MINUTE } from "../core/time.ts";
import { checksDue, SWEEP_EVERY_MS } from "../core/watchdog.ts";
import { Alarm } from "./alarm.ts";
import type { Database } from "./database.ts";
import type { DirectoryHost, Entry } from "./directory.ts";
import { SHARDS } from "./peers.ts";
import type { Platform } from "./platform.ts";

/** Well inside an invocation's 1,000 subrequests. A larger sweep goes on in alarms. */
const BATCH = 100;

interface Sweep {
  at: number;
  cursor: string;
  owed: number;
}

/** Goes round a Directory shard, and has each subscription check its own alarm. */
export class Watchdog {
  readonly #platform: Platform;
  readonly #database: Database;
  readonly #directory: DirectoryHost;
  readonly #alarm: Alarm;

  constructor(platform: Platform, database: Database, directory: DirectoryHost) {
    this.#platform = platform;
    this.#database = database;
    this.#directory = directory;
    this.#alarm = new Alarm(platform);
  }

  async sweep(): Promise<void> {
    const now = this.#platform.now();
    const last = this.#lastSweep();
    const subscriptions = this.#directory.agent("")[0]?.subscriptions ?? 0;
    // A Cron Trigger may come a little early, or twice.
    if (subscriptions === 0 || now - last.at < SWEEP_EVERY_MS - 2 * MINUTE) return;
    const owed = Math.min(last.owed + checksDue(subscriptions, SHARDS, now), subscriptions);
    await this.#checkBatch({ at: now, cursor: last.cursor, owed });
  }

  alarm(scheduledTime: number): Promise<void> {
    this.#alarm.rang(scheduledTime);
    return this.#checkBatch(this.#lastSweep());
  }

  #lastSweep(): Sweep {
    return this.#database.first<Sweep>("SELECT at, cursor, owed FROM sweep") ?? { at: 0, cursor: "", owed: 0 };
  }

  async #checkBatch({ at, cursor, owed }: Sweep): Promise<void> {
    const count = Math.min(owed, BATCH);
    const ahead = this.#directory.entries({}, cursor, count);
    const wrapped = this.#directory.entries({}, "", count - ahead.length).filter(({ key }) => key <= cursor);
    const entries = [...ahead, ...wrapped];
    const next = entries.at(-1)?.key ?? "";
    this.#database.all("INSERT OR REPLACE INTO sweep VALUES (1, ?, ?, ?)", at, next, owed - count);
    await Promise.all(entries.map((entry) => this.#check(entry)));
    if (owed > count) this.#alarm.ringBy(0);
  }

  async #check({ agent, id, bornAt }: Entry): Promise<void> {
    const { peers, log } = this.#platform;
    try {
      const found = await peers.subscription({ agent, id }).check();
      if (found === "gone") this.#directory.remove({ agent, id }, bornAt);
      else if (found === "broken") log({ event: "subscription.broken", agent, subscription: id });
      else this.#directory.mend(found);
    } catch (error) {
      log({ event: "watchdog.failed", agent, subscription: id, error: String(error) });
    }
  }
}
