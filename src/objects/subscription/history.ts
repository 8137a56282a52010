import { HISTORY_MS } from "../../contract/limits.ts";
import type { FinalStatus, Run, RunStatus } from "../../contract/run.ts";
import type { FinishedRun, Past, PastRun, State } from "../../core/model.ts";
import { idFloor } from "../../core/run-id.ts";
import { DAY_MS } from "../../schedule/calendar.ts";
import type { Database } from "../database.ts";
import type { SqlValue } from "../platform.ts";

const PRUNE_BATCH = 50_000;
const PAGE_BYTES = 4 * 1024 * 1024;

/** A forced backfill of an old tick is kept for 30 days too. Takes `expiry(now)`. */
const EXPIRED = "id < ? AND finished_at < ?";

function expiry(now: number): SqlValue[] {
  return [idFloor(now - HISTORY_MS), now - HISTORY_MS];
}

/** A backfill tells from the rows ahead of it which ticks have run, however long it takes. Takes `erasable(…)`. */
const ERASABLE = `${EXPIRED} AND id NOT BETWEEN ? AND ?`;

function erasable(now: number, { backfill }: Readonly<State>): SqlValue[] {
  return [...expiry(now), ...(backfill ? [idFloor(backfill.cursor), idFloor(backfill.to + 1)] : ["", ""])];
}

/** The finished runs of the last 30 days. */
export class History implements Past {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /** Takes over the row of an expired run where there is one: that is one billed write, where pruning makes two. */
  add(finished: FinishedRun, now: number, state: Readonly<State>): void {
    const { id, status, firedAt } = finished.run;
    const row = [id, status, firedAt === null ? 0 : 1, now, JSON.stringify(finished)];
    const reused = this.#database.all(
      `UPDATE runs SET id = ?, status = ?, sent = ?, finished_at = ?, json = ?
       WHERE id = (SELECT id FROM runs WHERE ${ERASABLE} ORDER BY id LIMIT 1) RETURNING 1`,
      ...row,
      ...erasable(now, state),
    );
    if (reused.length === 0) this.#database.all("INSERT INTO runs VALUES (?, ?, ?, ?, ?)", ...row);
  }

  /** For the rows that no new run came to take over. The last day's are left for those that still may. */
  prune(now: number, state: Readonly<State>): void {
    const expired = `SELECT id FROM runs WHERE ${ERASABLE} LIMIT ${PRUNE_BATCH}`;
    this.#database.all(`DELETE FROM runs WHERE id IN (${expired})`, ...erasable(now - DAY_MS, state));
    this.#database.all("DELETE FROM requests WHERE at < ?", now - DAY_MS);
  }

  /** Includes expired rows that are still there, as their ids are still taken. */
  between(first: number, last: number): PastRun[] {
    const query = "SELECT id, status, sent FROM runs WHERE id > ? AND id < ? ORDER BY id";
    return this.#database
      .all<{ id: string; status: FinalStatus; sent: number }>(query, idFloor(first), idFloor(last + 1))
      .map(({ id, status, sent }) => ({ id, status, sent: sent === 1 }));
  }

  find(runId: string): FinishedRun | undefined {
    const row = this.#database.first<{ json: string }>("SELECT json FROM runs WHERE id = ?", runId);
    return row && JSON.parse(row.json);
  }

  /** Newest first. Stops short of `limit` when the runs are very large. */
  page(before: string, status: RunStatus | undefined, limit: number, now: number): { runs: Run[]; hasMore: boolean } {
    const unusual = status === "completed" ? "" : "AND status != 'completed'";
    const matching = `FROM runs WHERE id < ? AND NOT (${EXPIRED}) ${status ? `AND status = ? ${unusual}` : ""}`;
    const params = [before, ...expiry(now), ...(status ? [status] : [])];
    const newest = <Row>(columns: string, count: number): Row[] =>
      this.#database.all<Row>(`SELECT ${columns} ${matching} ORDER BY id DESC LIMIT ?`, ...params, count);

    const sizes = newest<{ size: number }>("length(json) AS size", limit + 1);
    let count = 0;
    let bytes = 0;
    for (const { size } of sizes.slice(0, limit)) {
      if (bytes > PAGE_BYTES) break;
      bytes += size;
      count += 1;
    }
    const runs = newest<{ json: string }>("json", count).map(({ json }) => (JSON.parse(json) as FinishedRun).run);
    return { runs, hasMore: sizes.length > count };
  }

  /** The run that answered an earlier request with this Idempotency-Key. */
  runOfRequest(key: string): string | undefined {
    return this.#database.first<{ run_id: string }>("SELECT run_id FROM requests WHERE key = ?", key)?.run_id;
  }

  rememberRequest(key: string, runId: string, now: number): void {
    this.#database.all("INSERT OR REPLACE INTO requests VALUES (?, ?, ?)", key, runId, now);
  }
}
