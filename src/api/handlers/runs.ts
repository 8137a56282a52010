import { ok } from "../../contract/problems.ts";
import { isRunId } from "../../core/run-id.ts";
import type { Handlers } from "../context.ts";
import { BAD_CURSOR } from "../paging.ts";

type Names = "trigger" | "backfill" | "stopBackfill" | "listRuns" | "getRun" | "report" | "cancelRun" | "retryRun";

export const runHandlers: Handlers<Names> = {
  trigger: ({ peers, params, body, caller, idempotencyKey }) =>
    peers.subscription(params).trigger(body, caller, idempotencyKey),
  retryRun: ({ peers, params, caller, idempotencyKey }) =>
    peers.subscription(params).retry(params.run, caller, idempotencyKey),
  cancelRun: ({ peers, params, caller }) => peers.subscription(params).cancel(params.run, caller),
  report: ({ peers, params, body, caller, runToken }) =>
    peers.subscription(params).report(params.run, body, runToken ?? caller),

  backfill: ({ peers, params, body, caller }) => peers.subscription(params).backfill(body, caller),
  async stopBackfill({ peers, params, caller }) {
    const stopped = await peers.subscription(params).steer({ type: "stop-backfill" }, caller);
    return stopped.ok ? ok(undefined) : stopped;
  },

  listRuns: ({ peers, params, query }) =>
    query.cursor === undefined || isRunId(query.cursor) ? peers.subscription(params).listRuns(query) : BAD_CURSOR,
  getRun: ({ peers, params, query }) => peers.subscription(params).getRun(params.run, query),
};
