import { ok, type Result, refuse, refuseField } from "../contract/problems.ts";
import { type ActiveStatus, isActive, type Report, type RunReason } from "../contract/run.ts";
import { originOf, sameOrigin } from "../contract/urls.ts";
import { spend } from "./budget.ts";
import { closeSchedule, keepsDueTicks } from "./catch-up.ts";
import { nextPollAt } from "./deadlines.ts";
import type { News } from "./events.ts";
import { abort, closeAttempt, finish } from "./finish.ts";
import { appendLog } from "./log.ts";
import type { ActiveRun, Open } from "./model.ts";
import { addressesOf, scrubError, scrubLines, scrubResult } from "./secrets.ts";
import { activeRun, type Step } from "./step.ts";
import { isScheduled, scheduleOf, ticksOf } from "./ticks.ts";
import { clamp, NEVER, SECOND } from "./time.ts";

const REASONS: Record<string, RunReason> = { failed: "reported", cancelled: "reported", skipped: "nothing_to_do" };

/** A report that an engine has posted. Unlike a reply, it can be refused. */
export function receiveReport(step: Step, run: ActiveRun, report: Report): Result<null> {
  if (run.sentTo?.type !== "engine") {
    return refuse("run_not_sent", 'Only a run that has been sent to a target of type "engine" takes reports.');
  }
  if (isFromAnotherExecutor(run, report)) {
    return refuse("other_executor", `The executor ${JSON.stringify(run.executor)} owns this run. Stop working on it.`);
  }
  const foreign = foreignUrlField(run, report);
  if (foreign) return refuseField(foreign, `Must be a whole URL on the target's origin, ${originOf(run.sentTo.url)}.`);
  closeAttempt(step, run, "accepted");
  applyReport(step, run, report, "current");
  return ok(null);
}

/** A poll that gets no answer changes nothing: the next one is already planned. */
export function applyPoll(step: Step, { runId, askedAt, outcome }: Extract<News, { type: "polled" }>): void {
  const run = activeRun(step, runId);
  if (run?.phase.is !== "open") return;
  const age = askedAt > run.phase.reportedAt ? "current" : "stale";
  if (outcome.kind === "report") applyReport(step, run, outcome.report, age);
  if (outcome.kind === "failed") {
    abort(step, run, {
      status: "failed",
      reason: outcome.reason,
      error: scrubError(addressesOf(step.definition, run), outcome.error),
    });
  }
}

/** A `stale` report was written before one that has already come: it can end the run, but not set it back. */
export function applyReport(step: Step, run: ActiveRun, report: Report, age: "current" | "stale"): void {
  if (isFromAnotherExecutor(run, report)) return;
  const foreign = foreignUrlField(run, report);
  if (foreign) {
    const error = `The report's ${foreign} is not a whole URL on the target's origin.`;
    return abort(step, run, { status: "failed", reason: "bad_report", error });
  }

  const addresses = addressesOf(step.definition, run);
  const { status } = report;
  const isOutdated = age === "stale" && isActive(status);
  run.outage = null;
  run.executor ??= report.executor ?? null;
  run.statusUrl = report.statusUrl ?? run.statusUrl;
  run.cancelUrl = report.cancelUrl ?? run.cancelUrl;
  if (report.result !== undefined && !isOutdated) run.result = scrubResult(addresses, report.result);
  if (report.logs) run.log = appendLog(run.log, scrubLines(addresses, report.logs), report.logOffset);
  if (report.usage) addUsage(step, run, report.usage);

  if (isActive(status)) {
    const phase = isOutdated && run.phase.is === "open" ? run.phase : opened(step, run, status, report.leaseSeconds);
    run.phase = { ...phase, pollAt: run.statusUrl === null ? null : nextPollAt(step, phase) };
    return;
  }
  if (status === "completed" && report.nextRunAt && run.cause !== "backfill")
    pace(step, run, Date.parse(report.nextRunAt));
  const error = report.error === undefined ? null : scrubError(addresses, report.error);
  finish(step, run, { status, reason: REASONS[status] ?? null, error });
}

function isFromAnotherExecutor(run: ActiveRun, { executor }: Report): boolean {
  return run.executor !== null && executor !== undefined && executor !== run.executor;
}

function foreignUrlField(run: ActiveRun, report: Report): string | undefined {
  const isForeign = (url: string | undefined): boolean => url !== undefined && !sameOrigin(url, run.sentTo?.url ?? "");
  return (["statusUrl", "cancelUrl"] as const).find((field) => isForeign(report[field]));
}

function opened({ now }: Step, { phase }: ActiveRun, status: ActiveStatus, leaseSeconds: number | undefined): Open {
  const leaseUntil = leaseSeconds === undefined ? null : now + Math.round(leaseSeconds * SECOND);
  const told = { status, leaseUntil, reportedAt: now };
  if (phase.is !== "open") return { is: "open", ...told, since: now, workedMs: 0, pollAt: null, reprievedUntil: 0 };
  if ((status === "waiting") === (phase.status === "waiting")) return { ...phase, ...told };
  const workedMs = phase.workedMs + (status === "waiting" ? now - phase.since : 0);
  return { ...phase, ...told, since: now, workedMs };
}

/** Reports give totals, so one that repeats or comes late adds nothing. */
function addUsage(step: Step, run: ActiveRun, usage: NonNullable<Report["usage"]>): void {
  for (const unit of ["tokens", "usd"] as const) {
    const total = usage[unit];
    const known = run.usage?.[unit] ?? 0;
    if (total === undefined || total < known) continue;
    spend(step, { [unit]: total - known });
    run.usage = { ...run.usage, [unit]: total };
  }
}

/** A wish for a time that is excluded gives way to the schedule's first tick after it. */
function pace(step: Step, run: ActiveRun, wish: number): void {
  const { pacing } = step.definition;
  if (!pacing) return;
  const schedule = scheduleOf(step);
  const instant = clamp(wish, step.now + pacing.minSeconds * SECOND, step.now + pacing.maxSeconds * SECOND);
  const pacedAt = schedule.allows(instant) ? instant : (schedule.next(instant) ?? instant);
  // A run by hand may add a tick, but must not cost the schedule one.
  if (!isScheduled(run) && (ticksOf(step).next(step.state.cursor) ?? NEVER) < pacedAt) return;
  if (!keepsDueTicks(step, { ...step, state: { ...step.state, pacedAt } })) closeSchedule(step);
  step.state.pacedAt = pacedAt;
}
