import type { Agent, Rejected, Tally } from "../contract/api.ts";
import type { Health, Source, SubscriptionName, SubscriptionState } from "../contract/subscription.ts";
import type { Listing } from "../core/effects.ts";
import { foldForSearch } from "../core/listing.ts";
import { Database, type Migration } from "./database.ts";
import type { Platform, SqlValue } from "./platform.ts";
import { Watchdog } from "./watchdog.ts";

const TALLY_COLUMNS = "subscriptions INTEGER NOT NULL, paused INTEGER NOT NULL, failing INTEGER NOT NULL";

const DIRECTORY_MIGRATIONS: Migration[] = [
  [
    `CREATE TABLE listings (
      key TEXT PRIMARY KEY, agent TEXT NOT NULL, id TEXT NOT NULL, bornAt INTEGER NOT NULL, revision INTEGER NOT NULL,
      source TEXT NOT NULL, state TEXT NOT NULL, health TEXT NOT NULL, searchText TEXT NOT NULL
    ) WITHOUT ROWID`,
    "CREATE INDEX by_state ON listings (state, key)",
    "CREATE INDEX by_health ON listings (health, key)",
    "CREATE INDEX by_source ON listings (source, key)",
    // The agent '' holds the shard's totals.
    `CREATE TABLE agents (agent TEXT PRIMARY KEY, ${TALLY_COLUMNS}, rejected TEXT) WITHOUT ROWID`,
    "CREATE INDEX with_rejected ON agents (agent) WHERE rejected IS NOT NULL",
    "CREATE TABLE sweep (one INTEGER PRIMARY KEY, at INTEGER NOT NULL, cursor TEXT NOT NULL, owed INTEGER NOT NULL)",
  ],
];

const MOST_SEARCH_WORDS = 8;

export interface ListingFilter {
  agent?: string;
  state?: SubscriptionState;
  health?: Health;
  source?: Source;
  q?: string;
}

export interface Entry extends SubscriptionName {
  /** Orders all listings, by agent and then by id. */
  key: string;
  bornAt: number;
}

type AgentRow = Tally & { agent: string; rejected: string | null };

/** ASCII, so that SQLite and JavaScript agree on the order. A space sorts before all that an agent's name holds. */
function keyOf({ agent, id }: SubscriptionName): string {
  return `${agent} ${encodeURIComponent(id)}`;
}

/** One shard of the list of all subscriptions. It holds what is needed to find them; their objects hold the truth. */
export class DirectoryHost {
  readonly #database: Database;
  readonly #watchdog: Watchdog;

  constructor(platform: Platform) {
    this.#database = new Database(platform, DIRECTORY_MIGRATIONS);
    this.#watchdog = new Watchdog(platform, this.#database, this);
  }

  alarm(scheduledTime: number): Promise<void> {
    return this.#watchdog.alarm(scheduledTime);
  }

  sweep(): Promise<void> {
    return this.#watchdog.sweep();
  }

  /** Messages can arrive out of order, so an older listing never replaces a newer one. */
  put(listing: Listing): void {
    const { agent, id, bornAt, revision, source, state, health, searchText } = listing;
    const old = this.#find(listing);
    if (old && (old.bornAt > bornAt || (old.bornAt === bornAt && old.revision >= revision))) return;
    this.#database.write(() => {
      const row = [keyOf(listing), agent, id, bornAt, revision, source, state, health, searchText];
      this.#database.all("INSERT OR REPLACE INTO listings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", ...row);
      this.#recount(agent, old, listing);
    });
  }

  /** Makes the listing agree with what the watchdog found. It writes only if they differ. */
  mend(listing: Listing): void {
    const old = this.#find(listing);
    const fields = ["bornAt", "source", "state", "health", "searchText"] as const;
    if (old && fields.some((field) => old[field] !== listing[field])) this.put(listing);
  }

  /** Leaves a subscription of that name that was born later. */
  remove(name: SubscriptionName, bornAt: number): void {
    const old = this.#find(name);
    if (!old || old.bornAt > bornAt) return;
    this.#database.write(() => {
      this.#database.all("DELETE FROM listings WHERE key = ?", keyOf(name));
      this.#recount(name.agent, old, undefined);
    });
  }

  entries({ agent, state, health, source, q = "" }: ListingFilter, after: string, limit: number): Entry[] {
    const conditions: [string, SqlValue | undefined][] = [
      ["key > ?", agent !== undefined && after < `${agent} ` ? `${agent} ` : after],
      ["key < ?", agent && `${agent}!`],
      ["state = ?", state],
      ["health = ?", health],
      ["source = ?", source],
    ];
    const words = foldForSearch(q).split(/\s+/).filter(Boolean);
    for (const word of words.length > MOST_SEARCH_WORDS ? [words.join(" ")] : words) {
      conditions.push(["instr(searchText, ?) > 0", word]);
    }
    const used = conditions.filter((condition): condition is [string, SqlValue] => condition[1] !== undefined);
    const where = used.map(([condition]) => condition).join(" AND ");
    const query = `SELECT key, agent, id, bornAt FROM listings WHERE ${where} ORDER BY key LIMIT ?`;
    return this.#database.all<Entry>(query, ...used.map(([, value]) => value), limit);
  }

  /** This shard's part of each agent's totals. */
  agents(after: string, limit: number): Agent[] {
    return this.#agents("agent > ? ORDER BY agent LIMIT ?", after, limit);
  }

  agent(agent: string): Agent[] {
    return this.#agents("agent = ?", agent);
  }

  /** The shard's totals, and the rejected entries of some of its agents. */
  totals(): Agent[] {
    return [...this.agent(""), ...this.#agents("rejected IS NOT NULL LIMIT 10").map(onlyRejected)];
  }

  setRejected(agent: string, rejected: Rejected[]): void {
    const json = rejected.length > 0 ? JSON.stringify(rejected) : null;
    const old = this.#database.first<AgentRow>("SELECT rejected FROM agents WHERE agent = ?", agent);
    if ((old?.rejected ?? null) === json) return;
    this.#database.write(() => {
      const upsert =
        "INSERT INTO agents VALUES (?, 0, 0, 0, ?) ON CONFLICT (agent) DO UPDATE SET rejected = excluded.rejected";
      this.#database.all(upsert, agent, json);
      this.#forgetIfEmpty(agent);
    });
  }

  #find(name: SubscriptionName): Listing | undefined {
    return this.#database.first<Listing>("SELECT * FROM listings WHERE key = ?", keyOf(name));
  }

  #agents(condition: string, ...params: SqlValue[]): Agent[] {
    const rows = this.#database.all<AgentRow>(`SELECT * FROM agents WHERE ${condition}`, ...params);
    return rows.map((row) => ({ ...row, rejected: JSON.parse(row.rejected ?? "[]") }));
  }

  /** Totals are kept up, since counting would read every row. */
  #recount(agent: string, before: Listing | undefined, after: Listing | undefined): void {
    const change = (counts: (listing: Listing) => boolean): number =>
      Number(after !== undefined && counts(after)) - Number(before !== undefined && counts(before));
    const changes = [
      change(() => true),
      change(({ state }) => state === "paused"),
      change(({ health }) => health === "failing"),
    ];
    if (changes.every((amount) => amount === 0)) return;
    const add = `INSERT INTO agents VALUES (?, ?, ?, ?, NULL) ON CONFLICT (agent) DO UPDATE SET
      subscriptions = subscriptions + excluded.subscriptions,
      paused = paused + excluded.paused,
      failing = failing + excluded.failing`;
    for (const name of [agent, ""]) this.#database.all(add, name, ...changes);
    if (!after) this.#forgetIfEmpty(agent);
  }

  #forgetIfEmpty(agent: string): void {
    this.#database.all("DELETE FROM agents WHERE agent = ? AND subscriptions = 0 AND rejected IS NULL", agent);
  }
}

function onlyRejected({ agent, rejected }: Agent): Agent {
  return { agent, subscriptions: 0, paused: 0, failing: 0, rejected };
}
