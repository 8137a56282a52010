import type { Platform, SqlValue } from "./platform.ts";

/** Statements that take a schema from one version to the next. Never edit one that has been released: add another. */
export type Migration = string[];

/** What is stored is not what this release can read. */
export class FormatError extends Error {}

/** An object's tables. They are made by its first write, so a look-up of an unknown name stores nothing. */
export class Database {
  readonly #platform: Platform;
  readonly #migrations: Migration[];
  #version: number | undefined;

  constructor(platform: Platform, migrations: Migration[]) {
    this.#platform = platform;
    this.#migrations = migrations;
  }

  /** Runs one statement. Until the first `write`, every query finds nothing. */
  all<Row>(query: string, ...params: SqlValue[]): Row[] {
    this.#version ??= this.#storedVersion();
    if (this.#version === 0) return [];
    this.#migrate();
    return this.#platform.sql<Row>(query, ...params);
  }

  first<Row>(query: string, ...params: SqlValue[]): Row | undefined {
    return this.all<Row>(query, ...params)[0];
  }

  /** One transaction. */
  write<Value>(work: () => Value): Value {
    this.#migrate();
    return this.#platform.transaction(work);
  }

  destroy(): Promise<void> {
    this.#version = 0;
    return this.#platform.deleteAll();
  }

  #storedVersion(): number {
    const { sql } = this.#platform;
    if (sql("SELECT 1 FROM sqlite_master WHERE name = 'schema'").length === 0) return 0;
    return sql<{ version: number }>("SELECT version FROM schema")[0]?.version ?? 0;
  }

  #migrate(): void {
    const stored = this.#version ?? this.#storedVersion();
    const latest = this.#migrations.length;
    if (stored > latest) {
      throw new FormatError(
        `The data has format ${stored}, and this release reads up to ${latest}. Deploy a newer one.`,
      );
    }
    if (stored < latest) {
      const { sql, transaction } = this.#platform;
      transaction(() => {
        for (const statement of this.#migrations.slice(stored).flat()) sql(statement);
        sql("CREATE TABLE IF NOT EXISTS schema (one INTEGER PRIMARY KEY, version INTEGER NOT NULL)");
        sql("INSERT OR REPLACE INTO schema VALUES (1, ?)", latest);
      });
    }
    this.#version = latest;
  }
}
