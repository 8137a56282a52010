import type { Alert } from "../contract/messages.ts";
import {
  type AlertQueue,
  afterSend,
  alertQueueWakeAt,
  emptyAlertQueue,
  withAlert,
  withWindowClosed,
} from "../core/alert-queue.ts";
import { NEVER } from "../core/time.ts";
import { Alarm } from "./alarm.ts";
import { Database, type Migration } from "./database.ts";
import type { Platform } from "./platform.ts";

const NOTIFIER_MIGRATIONS: Migration[] = [["CREATE TABLE queue (one INTEGER PRIMARY KEY, json TEXT NOT NULL)"]];

/** Sends the alerts for one URL. All pass through here, which is how thousands become a handful. */
export class NotifierHost {
  readonly #platform: Platform;
  readonly #database: Database;
  readonly #alarm: Alarm;

  constructor(platform: Platform) {
    this.#platform = platform;
    this.#database = new Database(platform, NOTIFIER_MIGRATIONS);
    this.#alarm = new Alarm(platform);
  }

  post(url: string, alert: Alert): void {
    this.#save(withAlert(this.#load() ?? emptyAlertQueue(url), alert, this.#platform.now()));
  }

  /** Mends a lost alarm. Returns whether all alerts have been sent. */
  nudge(): boolean {
    const queue = this.#load();
    const wakeAt = queue ? alertQueueWakeAt(queue) : NEVER;
    this.#alarm.ringBy(wakeAt);
    return wakeAt === NEVER;
  }

  async alarm(scheduledTime: number): Promise<void> {
    const { now, peers, log } = this.#platform;
    this.#alarm.rang(scheduledTime);
    const stored = this.#load();
    if (!stored) return;
    const queue = withWindowClosed(stored, now());
    const [message] = queue.messages;
    if (!message || now() < queue.retryAt) return this.#save(queue);

    if (queue !== stored) this.#save(queue);
    const failure = await peers
      .dispatcher()
      .notify(queue.url, message)
      .catch((error) => ({ error: String(error), mayRetry: true }));
    if (failure) log({ event: "alert.failed", id: message.id, text: message.text, ...failure });
    // Read again, since alerts may have come in meanwhile.
    this.#save(afterSend(this.#load() ?? queue, failure?.mayRetry ?? false, now()));
  }

  #load(): AlertQueue | undefined {
    const row = this.#database.first<{ json: string }>("SELECT json FROM queue");
    return row && JSON.parse(row.json);
  }

  #save(queue: AlertQueue): void {
    this.#database.write(() => this.#database.all("INSERT OR REPLACE INTO queue VALUES (1, ?)", JSON.stringify(queue)));
    this.#alarm.ringBy(alertQueueWakeAt(queue));
  }
}
