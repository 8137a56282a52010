import type { SubscriptionName } from "../contract/subscription.ts";
import { MINUTE, NEVER, SECOND } from "../core/time.ts";
import { Alarm } from "./alarm.ts";
import { Database, type Migration } from "./database.ts";
import type { Platform } from "./platform.ts";

const LANE_MIGRATIONS: Migration[] = [
  [
    `CREATE TABLE members (
      id TEXT PRIMARY KEY, agent TEXT NOT NULL, key TEXT NOT NULL, bornAt INTEGER NOT NULL,
      revision INTEGER NOT NULL, slots INTEGER NOT NULL
    ) WITHOUT ROWID`,
    "CREATE INDEX by_slots ON members (slots)",
    // `place` is the order of arrival. `stage` is waiting, then offered, then holding.
    `CREATE TABLE tickets (
      place INTEGER PRIMARY KEY, agent TEXT NOT NULL, id TEXT NOT NULL, bornAt INTEGER NOT NULL, runId TEXT NOT NULL,
      stage TEXT NOT NULL, askAt INTEGER NOT NULL, UNIQUE (runId, bornAt)
    )`,
    "CREATE INDEX by_stage ON tickets (stage, place)",
  ],
];

/** How soon an offer that got no answer is made again. */
const OFFER_AGAIN_MS = 2 * SECOND;
/** While others wait, each holder is asked this often whether it is still there. */
const AUDIT_EVERY_MS = MINUTE;
const OFFERS_PER_ALARM = 100;

/** A subscription that shares the Lane's key. */
export interface Member extends SubscriptionName {
  bornAt: number;
  key: string;
}

interface Ticket extends SubscriptionName {
  place: number;
  bornAt: number;
  runId: string;
  stage: "waiting" | "offered" | "holding";
}

/**
 * The line for one agent's concurrency key: first come, first served. A slot is freed only when its run has ended,
 * which its subscription says or is asked. There is no lease that could run out under a run that is still going.
 */
export class LaneHost {
  readonly #platform: Platform;
  readonly #database: Database;
  readonly #alarm: Alarm;
  #limitAuditedAt = 0;

  constructor(platform: Platform) {
    this.#platform = platform;
    this.#database = new Database(platform, LANE_MIGRATIONS);
    this.#alarm = new Alarm(platform);
  }

  /** Returns whether the run has a slot. If not, it is offered one when its turn comes. */
  join({ agent, id, key, bornAt }: Member, runId: string, limit: number): boolean {
    const database = this.#database;
    const isGranted = database.write(() => {
      database.all("INSERT OR IGNORE INTO members VALUES (?, ?, ?, ?, 0, ?)", id, agent, key, bornAt, limit);
      database.all("INSERT OR IGNORE INTO tickets VALUES (NULL, ?, ?, ?, ?, 'waiting', 0)", agent, id, bornAt, runId);
      this.#fillSlots();
      const query = "SELECT * FROM tickets WHERE runId = ? AND bornAt = ?";
      const ticket = database.first<Ticket>(query, runId, bornAt);
      if (ticket?.stage === "offered") this.#markHolding(ticket);
      return ticket?.stage !== "waiting";
    });
    this.#plan();
    return isGranted;
  }

  leave({ bornAt }: Member, runId: string): void {
    this.#database.all("DELETE FROM tickets WHERE runId = ? AND bornAt = ?", runId, bornAt);
    this.#plan();
  }

  /** A limit of null means that the subscription no longer shares the key. */
  setLimit({ agent, id, key, bornAt }: Member, limit: number | null, revision: number): void {
    const database = this.#database;
    database.write(() => {
      database.all("DELETE FROM members WHERE id = ? AND (bornAt, revision) <= (?, ?)", id, bornAt, revision);
      if (limit === null) return;
      database.all("INSERT OR IGNORE INTO members VALUES (?, ?, ?, ?, ?, ?)", id, agent, key, bornAt, revision, limit);
    });
    this.#plan();
  }

  /** Offers are made from the alarm. Made from `leave`, each run's end would nest in the request of the one before. */
  async alarm(scheduledTime: number): Promise<void> {
    this.#alarm.rang(scheduledTime);
    const query = `SELECT * FROM tickets WHERE stage IN (${this.#stagesToAsk()}) AND askAt <= ? ORDER BY place LIMIT ?`;
    const due = this.#database.all<Ticket>(query, this.#platform.now(), OFFERS_PER_ALARM);
    // Not awaited, so that a subscription that is slow to answer holds up no other offer.
    this.#platform.keepAlive(Promise.allSettled([...due.map((ticket) => this.#offer(ticket)), this.#auditLimit()]));
    this.#plan();
  }

  async #offer(ticket: Ticket): Promise<void> {
    const { peers, now } = this.#platform;
    const { agent, id, bornAt, runId, stage } = ticket;
    const again = now() + (stage === "offered" ? OFFER_AGAIN_MS : AUDIT_EVERY_MS);
    this.#database.all("UPDATE tickets SET askAt = ? WHERE runId = ? AND bornAt = ?", again, runId, bornAt);
    const isWanted = await peers.subscription({ agent, id }).offerSlot(bornAt, runId);
    if (!isWanted) this.#database.all("DELETE FROM tickets WHERE runId = ? AND bornAt = ?", runId, bornAt);
    else if (stage === "offered") this.#markHolding(ticket);
    this.#plan();
  }

  /** A subscription that was deleted without a word must not hold the limit down for ever. */
  async #auditLimit(): Promise<void> {
    const { peers, now } = this.#platform;
    if (now() - this.#limitAuditedAt < AUDIT_EVERY_MS || !this.#hasWaiters()) return;
    this.#limitAuditedAt = now();
    type Row = Member & { revision: number; slots: number };
    const lowest = this.#database.first<Row>("SELECT * FROM members ORDER BY slots LIMIT 1");
    if (!lowest) return;
    const limit = await peers.subscription(lowest).limitOn(lowest.bornAt, lowest.key);
    if (limit !== lowest.slots) this.setLimit(lowest, limit, lowest.revision);
  }

  #markHolding({ runId, bornAt }: Ticket): void {
    const update =
      "UPDATE tickets SET stage = 'holding', askAt = ? WHERE runId = ? AND bornAt = ? AND stage = 'offered'";
    this.#database.all(update, this.#platform.now() + AUDIT_EVERY_MS, runId, bornAt);
  }

  #fillSlots(): void {
    this.#database.all(`UPDATE tickets SET stage = 'offered' WHERE place IN (
      SELECT place FROM tickets WHERE stage = 'waiting' ORDER BY place LIMIT max(0,
        coalesce((SELECT min(slots) FROM members), 1) - (SELECT count(*) FROM tickets WHERE stage IN ('offered', 'holding'))))`);
  }

  #hasWaiters(): boolean {
    return this.#database.first("SELECT 1 FROM tickets WHERE stage = 'waiting' LIMIT 1") !== undefined;
  }

  #stagesToAsk(): string {
    return this.#hasWaiters() ? "'offered', 'holding'" : "'offered'";
  }

  #plan(): void {
    this.#fillSlots();
    const query = `SELECT min(askAt) AS at FROM tickets WHERE stage IN (${this.#stagesToAsk()})`;
    this.#alarm.ringBy(this.#database.first<{ at: number | null }>(query)?.at ?? NEVER);
  }
}
