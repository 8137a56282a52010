import type { Key } from "../contract/api.ts";
import { Database, type Migration } from "./database.ts";
import type { Platform } from "./platform.ts";

export const KEYRING_MIGRATIONS: Migration[] = [
  ["CREATE TABLE keys (id TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, json TEXT NOT NULL) WITHOUT ROWID"],
];

/** The API keys, by their hashes. It is asked on every request, so a revoked key stops working at once. */
export class KeyringHost {
  readonly #database: Database;

  constructor(platform: Platform) {
    this.#database = new Database(platform, KEYRING_MIGRATIONS);
  }

  add(key: Key, hash: string): void {
    const insert = "INSERT OR IGNORE INTO keys VALUES (?, ?, ?)";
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

  #keys(condition: string, param: string): Key[] {
    const rows = this.#database.all<{ json: string }>(`SELECT json FROM keys WHERE ${condition}`, param);
    return rows.map(({ json }) => JSON.parse(json));
  }
}
