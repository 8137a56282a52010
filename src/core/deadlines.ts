import type { RunReason } from "../contract/run.ts";
import { followCall } from "./calls.ts";
import { giveUp, wantedUntil } from "./catch-up.ts";
import { abort } from "./finish.ts";
import { markFailing } from "./health.ts";
import type { ActiveRun, Open, Snapshot } from "./model.ts";
import type { Step } from "./step.ts";
import { clamp, MINUTE, NEVER, SECOND } from "./time.ts";

/** A deadline that is noticed this late passed while Belfry was down, when no report could reach it. */
const OUTAGE_MS = 2 * SECOND;
const REPRIEVE_MS = 30 * SECOND;

interface Deadline {
  at: number;
  reason: RunReason;
  error: string;
}

/** When this run next needs a decision, if nothing else happens. */
export function runWakeAt(snapshot: Snapshot, run: Readonly<ActiveRun>): number {
  const { phase } = run;
  switch (phase.is) {
    case "held":
    case "gating":
    case "in-line":
      return wantedUntil(snapshot, run);
    case "sending":
      return Math.min(phase.deadline, failingAt(snapshot, run));
    case "backoff":
      return Math.min(phase.until, wantedUntil(snapshot, run), failingAt(snapshot, run));
    case "open":
      return Math.min(Math.max(deadlineOf(snapshot, phase).at, phase.reprievedUntil), phase.pollAt ?? NEVER);
  }
}

/** Ends the runs whose time is up, and polls those that are due for it. */
export function enforceDeadlines(step: Step): void {
  const { now } = step;
  for (const run of [...step.active]) {
    const { phase } = run;
    if (failingAt(step, run) <= now) markFailing(step, run.id, run.attempts.findLast(({ error }) => error)?.error);
    if (phase.is === "open") follow(step, run, phase);
    else if (phase.is !== "sending" && wantedUntil(step, run) <= now) giveUp(step, run);
    else if (phase.is === "sending" && phase.deadline <= now) {
      abort(step, run, { status: "failed", reason: "timeout", error: "The request to the target never ended." });
    }
  }
}

function follow(step: Step, run: ActiveRun, phase: Open): void {
  const { now } = step;
  const { at, reason, error } = deadlineOf(step, phase);
  let { reprievedUntil, pollAt } = phase;
  if (now - at > OUTAGE_MS && reprievedUntil < at) reprievedUntil = now + REPRIEVE_MS;
  if (Math.max(at, reprievedUntil) <= now) return abort(step, run, { status: "failed", reason, error });

  if (pollAt !== null && pollAt <= now && run.sentTo) {
    step.effects.push({ type: "poll", call: followCall(step, run, run.sentTo), askedAt: now });
    pollAt = nextPollAt(step, phase);
  }
  if (reprievedUntil !== phase.reprievedUntil || pollAt !== phase.pollAt)
    run.phase = { ...phase, reprievedUntil, pollAt };
}

/**
 * After a quarter of the time that the run has been in this state: quick runs are seen to end soon, and long ones cost
 * little. The last poll comes just before the deadline, so that work which was done in time does not fail.
 */
export function nextPollAt(step: Step, phase: Open): number {
  const { now } = step;
  const delayMs = Math.round(clamp((now - phase.since) / 4, SECOND, phase.status === "waiting" ? 5 * MINUTE : MINUTE));
  const lastAt = deadlineOf(step, phase).at - SECOND;
  return lastAt - now >= SECOND ? Math.min(now + delayMs, lastAt) : now + delayMs;
}

function deadlineOf({ definition }: Snapshot, { status, since, workedMs, leaseUntil }: Open): Deadline {
  const { timeoutSeconds, waitingTimeoutSeconds } = definition;
  const timeout: Deadline =
    status === "waiting"
      ? {
          at: since + (waitingTimeoutSeconds ?? NEVER) * SECOND,
          reason: "waiting_timeout",
          error: `The run was still waiting after ${waitingTimeoutSeconds} s.`,
        }
      : {
          at: since - workedMs + (timeoutSeconds ?? NEVER) * SECOND,
          reason: "timeout",
          error: `The run had not ended after ${timeoutSeconds} s.`,
        };
  if (leaseUntil === null || leaseUntil >= timeout.at) return timeout;
  return { at: leaseUntil, reason: "lost", error: "The engine's lease ran out with no further report." };
}

/** A target that stays unavailable makes the subscription `failing` after the grace, while the retries go on. */
function failingAt({ definition, state }: Snapshot, run: Readonly<ActiveRun>): number {
  if (run.outage !== "target" || state.health === "failing") return NEVER;
  return run.dueAt + definition.catchUp.graceSeconds * SECOND;
}
