import type { Key } from "../contract/api.ts";
import { LIMITS } from "../contract/limits.ts";
import { Database, type Migration } from "./database.ts";
import type { Platform } from "./platform.ts";

const KEYRING_MIGRATIONS: Migration[] = [
  [
    `CREATE TABLE keys (
      id TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, json TEXT NOT NULL,
      spent INTEGER NOT NULL DEFAULT 0, renewsAt INTEGER NOT NULL DEFAULT 0
    ) WITHOUT ROWID`,
  ],
];

/** The API keys, by their hashes. It is asked on every request, so a revoked key stops working at once. */
export class KeyringHost {
  readonly #platform: Platform;
  readonly #database: Database;

  constructor(platform: Platform) {
    this.#platform = platform;
    this.#database = new Database(platform, KEYRING_MIGRATIONS);
  }

  add(key: Key, hash: string): void {
    const insert = "INSERT OR IGNORE INTO keys (id, hash, json) VALUES (?, ?, ?)";
    this.#database.write(() => this.#database.all(insert, key.id, hash, JSON.stringify(key)));
  }

  find(hash: string): Key | undefined {
    return this.#keys("hash = ?", hash)[0];
  }

  list(after: string, limit: number): Key[] {
    return this.#keys(`id > ? ORDER BY id LIMIT ${limit}`, after);
  }

  /** Returns whether there was such a key. */
  revoke(id: string): boolean {
    return this.#database.all("DELETE FROM keys WHERE id = ? RETURNING 1", id).length > 0;
  }

  /** Takes one change from a key's allowance. If none is left, returns when it renews. */
  spend(id: string, periodMs: number): number | null {
    const now = this.#platform.now();
    const database = this.#database;
    database.all("UPDATE keys SET spent = 0, renewsAt = ? WHERE id = ? AND renewsAt <= ?", now + periodMs, id, now);
    const take = "UPDATE keys SET spent = spent + 1 WHERE id = ? AND spent < ? RETURNING 1";
    if (database.first(take, id, LIMITS.boundKeyChanges)) return null;
    return database.first<{ renewsAt: number }>("SELECT renewsAt FROM keys WHERE id = ?", id)?.renewsAt ?? now;
  }

  refund(id: string): void {
    this.#database.all("UPDATE keys SET spent = spent - 1 WHERE id = ? AND spent > 0", id);
  }

  #keys(condition: string, param: string): Key[] {
    const rows = this.#database.all<{ json: string }>(`SELECT json FROM keys WHERE ${condition}`, param);
    return rows.map(({ json }) => JSON.parse(json));
  }
}
