import type { Attempt, AttemptOutcome } from "../contract/run.ts";
import { isActive } from "../contract/run.ts";
import { backoffMs } from "./backoff.ts";
import type { Errand, Outcome } from "./effects.ts";
import { queueErrand } from "./errands.ts";
import type { News } from "./events.ts";
import { abort, closeAttempt, finish } from "./finish.ts";
import { pauseItself } from "./health.ts";
import type { ActiveRun } from "./model.ts";
import { applyReport } from "./reports.ts";
import { scheduledAtOf } from "./run-id.ts";
import { addressesOf, scrubError } from "./secrets.ts";
import { activeRun, type Step } from "./step.ts";
import { nextDueAt } from "./ticks.ts";
import { iso } from "./time.ts";

type Reply = Extract<News, { type: "replied" }>;

const OUTCOME_NAMES: Record<Outcome["kind"], AttemptOutcome> = {
  report: "accepted",
  unavailable: "unavailable",
  error: "error",
  timeout: "timeout",
  failed: "failed",
};

/** The target's answer to a start decides whether the run is open, over, or to be sent again. */
export function applyReply(step: Step, reply: Reply): void {
  const run = activeRun(step, reply.call.runId);
  const { outcome } = reply;
  if (!run) return cancelStraggler(step, reply);
  if (run.attempts.at(-1)?.number !== reply.attempt) return;

  if (run.phase.is === "open") {
    // A report has overtaken the reply, so the engine has the run whatever became of this request.
    if (outcome.kind === "report") applyReport(step, run, outcome.report, "stale");
    return;
  }
  if (run.phase.is !== "sending") return;

  const error = outcome.kind === "report" ? null : scrubError(addressesOf(step.definition, run), outcome.error);
  const ending: Partial<Attempt> = { startedAt: iso(reply.sentAt), httpStatus: outcome.httpStatus, error };
  closeAttempt(step, run, OUTCOME_NAMES[outcome.kind], ending);
  run.outage = null;

  switch (outcome.kind) {
    case "report":
      applyReport(step, run, outcome.report, "current");
      return;
    case "unavailable":
      if (outcome.uncertain) run.uncertainSince ??= step.now;
      stall(run, "target");
      backOff(step, run, reply.attempt, outcome.retryAfterMs);
      return keepClearOfNextTick(step, run, step.now - reply.sentAt);
    case "error":
      run.uncertainSince ??= step.now;
      run.serverErrors += 1;
      if (run.serverErrors >= step.definition.retry.maxAttempts) {
        return finish(step, run, { status: "failed", reason: "http_error", error });
      }
      return backOff(step, run, run.serverErrors, outcome.retryAfterMs);
    case "timeout":
      return abort(step, run, { status: "failed", reason: "timeout", error });
    case "failed":
      finish(step, run, { status: "failed", reason: outcome.reason, error });
      if (outcome.reason === "gone") pauseItself(step, run, "The target answered 410 Gone.");
  }
}

function stall(run: ActiveRun, outage: ActiveRun["outage"]): void {
  run.outage = outage;
  run.owed = run.cause !== "backfill";
}

function backOff({ now }: Step, run: ActiveRun, failures: number, retryAfterMs: number | null): void {
  run.phase = { is: "backoff", until: now + Math.max(backoffMs(failures, run.id), retryAfterMs ?? 0) };
}

/**
 * The next tick takes an unavailable run's place, unless it finds an attempt under way and is skipped as an overlap.
 * So an attempt that is as slow to fail as the last one must not straddle it.
 */
function keepClearOfNextTick(step: Step, run: ActiveRun, lastAttemptMs: number): void {
  if (run.phase.is !== "backoff" || run.cause === "backfill" || step.definition.catchUp.policy === "all") return;
  const dueAt = nextDueAt(step);
  if (run.phase.until < dueAt && run.phase.until + 2 * lastAttemptMs > dueAt)
    run.phase = { is: "backoff", until: dueAt };
}

/** A run was stopped while its start was under way. Only now is it known where to cancel it. */
function cancelStraggler(step: Step, reply: Reply): void {
  const { runId } = reply.call;
  const tick = scheduledAtOf(runId);
  const status = step.past.between(tick, tick).find(({ id }) => id === runId)?.status;
  const errand = cancelErrandFor(reply);
  if (errand && (status === "cancelled" || status === "failed")) queueErrand(step, `cancel ${runId}`, errand);
}

/** What stops the work that a reply tells of, if it tells of any. */
export function cancelErrandFor({ call, outcome }: Reply): Errand | null {
  if (outcome.kind !== "report" || !isActive(outcome.report.status)) return null;
  const { agent, subscription, runId, target } = call;
  const { statusUrl = null, cancelUrl = null } = outcome.report;
  return { type: "cancel", call: { agent, subscription, runId, target, statusUrl, cancelUrl, reason: "requested" } };
}

/** A call that is on record but not under way was cut off by a crash or a deploy. It may have arrived. */
export function hasLostCall({ id, phase }: Readonly<ActiveRun>, isCalling: Step["isCalling"]): boolean {
  return (phase.is === "sending" || phase.is === "gating") && !isCalling(id);
}

export function recoverLostCalls(step: Step): void {
  for (const run of step.active.filter((run) => hasLostCall(run, step.isCalling))) {
    if (run.phase.is === "gating") {
      run.phase = { is: "held" };
      continue;
    }
    closeAttempt(step, run, "unavailable", { error: "Belfry restarted before it had recorded the target's answer." });
    run.uncertainSince ??= step.now;
    stall(run, "crash");
    // At once the first time. After that with backoff, in case the send is what causes the crash.
    const attempt = run.attempts.at(-1)?.number ?? 1;
    run.phase = { is: "backoff", until: step.now + (attempt === 1 ? 0 : backoffMs(attempt - 1, run.id)) };
  }
}
