import { LIMITS } from "../contract/limits.ts";
import type { RunCause } from "../contract/run.ts";
import { alertWaiting } from "./alerts.ts";
import { finish } from "./finish.ts";
import { EMPTY_LOG } from "./log.ts";
import type { ActiveRun } from "./model.ts";
import { overlapVerdict } from "./overlap.ts";
import { nameRun } from "./run-id.ts";
import { statusOf } from "./run-view.ts";
import type { Step } from "./step.ts";
import { isScheduled } from "./ticks.ts";

export interface Candidate {
  cause: RunCause;
  scheduledAt: number;
  dueAt: number;
  repeat?: number;
  payload?: unknown;
  owed?: boolean;
}

/** The one way in, whatever a run's cause. It is either skipped, or held until `launchReady` finds its turn. */
export function admit(step: Step, candidate: Candidate): ActiveRun {
  const run = newRun(step, candidate);
  const rivals = rivalsOf(step, run);
  const verdict = overlapVerdict(step.definition.overlap, rivals.map(statusOf));
  // Until its gate has answered, a run replaces nothing.
  const makesRoom = verdict === "replace" && !needsGate(step, run);

  if (verdict === "skip") {
    finish(step, run, { status: "skipped", reason: "overlap" });
    alertWaiting(step, rivals);
  } else if (step.active.length >= LIMITS.activeRuns && !makesRoom) {
    finish(step, run, { status: "skipped", reason: "too_many_active" });
  } else {
    run.replaces = verdict === "replace";
    run.counted = isScheduled(run) && step.definition.maxRuns !== null;
    if (run.counted) step.state.allotted += 1;
    step.active.push(run);
  }
  return run;
}

/**
 * The earlier runs that the overlap policy weighs against this one. Runs of a backlog do not drop each other, and
 * a backfill only takes turns with other runs: otherwise it would cost every live tick for as long as it lasts.
 */
export function rivalsOf({ active }: Step, run: ActiveRun): ActiveRun[] {
  if (run.cause === "backfill") return [];
  return active.filter((other) => other.order < run.order && other.cause !== "backfill" && !(run.owed && other.owed));
}

export function needsGate({ definition }: Step, run: ActiveRun): boolean {
  return run.needsGate && definition.gate !== null;
}

export function newRun(step: Step, candidate: Candidate): ActiveRun {
  const { cause, scheduledAt, dueAt, repeat = 0, payload = null, owed = false } = candidate;
  step.state.sequence += 1;
  return {
    ...nameRun(step, scheduledAt, repeat),
    order: step.state.sequence,
    cause,
    scheduledAt,
    dueAt,
    payload,
    phase: { is: "held" },
    owed,
    needsGate: isScheduled(candidate),
    replaces: false,
    counted: false,
    lane: null,
    firedAt: null,
    attempts: [],
    serverErrors: 0,
    outage: null,
    uncertainSince: null,
    sentTo: null,
    formerAddresses: [],
    statusUrl: null,
    cancelUrl: null,
    executor: null,
    result: null,
    usage: null,
    log: EMPTY_LOG,
    waitReported: false,
  };
}
