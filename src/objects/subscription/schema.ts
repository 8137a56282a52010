import type { Migration } from "../database.ts";

export const SUBSCRIPTION_MIGRATIONS: Migration[] = [
  [
    // `definition`, `state`, and one row for each active run, under its id.
    "CREATE TABLE parts (name TEXT PRIMARY KEY, json TEXT NOT NULL) WITHOUT ROWID",
    `CREATE TABLE runs (
      id TEXT PRIMARY KEY,
      status TEXT NOT NULL,
      sent INTEGER NOT NULL,
      finished_at INTEGER NOT NULL,
      json TEXT NOT NULL
    ) WITHOUT ROWID`,
    // Partial, so that an ordinary tick writes no index row.
    "CREATE INDEX unusual_runs ON runs (status, id) WHERE status != 'completed'",
    "CREATE TABLE requests (key TEXT PRIMARY KEY, run_id TEXT NOT NULL, at INTEGER NOT NULL) WITHOUT ROWID",
  ],
];
