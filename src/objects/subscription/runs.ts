import type { RunPage, RunQuery } from "../../contract/api.ts";
import { DEFAULT_PAGE_SIZE } from "../../contract/limits.ts";
import type { Run } from "../../contract/run.ts";
import type { Snapshot } from "../../core/model.ts";
import { viewOfRun } from "../../core/run-view.ts";
import type { History } from "./history.ts";

/** Sorts after every run id. */
const END = "~";

export function findRun({ state, active }: Snapshot, history: History, runId: string): Run | undefined {
  const run = active.find(({ id }) => id === runId);
  return run ? viewOfRun(state, run) : history.find(runId)?.run;
}

/** Active and finished runs as one list, newest tick first. The cursor is the last run's id. */
export function pageOfRuns({ state, active }: Snapshot, history: History, query: RunQuery, now: number): RunPage {
  const { cursor = END, limit = DEFAULT_PAGE_SIZE, status } = query;
  const finished = history.page(cursor, status, limit, now);
  const floor = finished.hasMore ? (finished.runs.at(-1)?.id ?? "") : "";
  const unfinished = active
    .filter(({ id }) => id < cursor && id > floor)
    .map((run) => viewOfRun(state, run))
    .filter((run) => status === undefined || run.status === status);

  const all = [...unfinished, ...finished.runs].sort((a, b) => (a.id < b.id ? 1 : -1));
  const runs = all.slice(0, limit);
  return { runs, nextCursor: finished.hasMore || all.length > limit ? (runs.at(-1)?.id ?? null) : null };
}
