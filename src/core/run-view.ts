import type { ActiveStatus, Run, RunSummary } from "../contract/run.ts";
import type { SubscriptionName } from "../contract/subscription.ts";
import { linesOf } from "./log.ts";
import type { ActiveRun } from "./model.ts";
import { iso, isoOrNull } from "./time.ts";

export function statusOf({ phase }: Readonly<ActiveRun>): ActiveStatus {
  switch (phase.is) {
    case "held":
    case "gating":
    case "in-line":
      return "queued";
    case "sending":
      return "running";
    case "backoff":
      return "interrupted";
    case "open":
      return phase.status;
  }
}

export function viewOfRun({ agent, id }: SubscriptionName, run: Readonly<ActiveRun>): Run {
  return {
    id: run.id,
    agent,
    subscription: id,
    idempotencyKey: run.idempotencyKey,
    cause: run.cause,
    status: statusOf(run),
    reason: null,
    scheduledAt: iso(run.scheduledAt),
    firedAt: isoOrNull(run.firedAt),
    finishedAt: null,
    durationMs: null,
    attempts: [...run.attempts],
    nextAttemptAt: run.phase.is === "backoff" ? iso(run.phase.until) : null,
    result: run.result,
    error: null,
    logs: linesOf(run.log),
    usage: run.usage,
  };
}

export function summaryOf(run: Run): RunSummary {
  const { agent, subscription, idempotencyKey, attempts, nextAttemptAt, result, logs, usage, ...summary } = run;
  return summary;
}
