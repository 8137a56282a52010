import { LIMITS } from "../contract/limits.ts";
import { needsGate, rivalsOf } from "./admission.ts";
import { alertBudgetSpent, alertWaiting } from "./alerts.ts";
import { isBudgetSpent, spend } from "./budget.ts";
import { gateCall, startCall } from "./calls.ts";
import { queueErrand } from "./errands.ts";
import { abort, finish } from "./finish.ts";
import type { ActiveRun, Snapshot } from "./model.ts";
import type { Step } from "./step.ts";
import { isScheduled } from "./ticks.ts";
import { iso, SECOND } from "./time.ts";

/** A request times out by itself. This later deadline is for when the Dispatcher never gives its outcome. */
const DISPATCH_MARGIN_MS = 30 * SECOND;

/** Takes each run that is not with its target as far as it can go now, oldest first. */
export function launchReady(step: Step): void {
  for (const run of [...step.active]) {
    const { phase } = run;
    if (phase.is === "held" && step.active.includes(run)) proceed(step, run);
    else if (phase.is === "backoff" && phase.until <= step.now && !isBeingReplaced(step, run)) send(step, run);
  }
}

/** The way to the target: budget, turn, gate, replacement, a slot in the Lane, send. */
function proceed(step: Step, run: ActiveRun): void {
  const { gate, concurrencyKey, concurrencyLimit } = step.definition;
  if (isScheduled(run) && isBudgetSpent(step)) {
    finish(step, run, { status: "skipped", reason: "budget" });
    alertBudgetSpent(step, run);
    return;
  }
  if (isBeingReplaced(step, run)) return;
  // A run that replaces others cannot wait for them, but it spares them if its gate says no.
  if (!hasTurn(step, run, run.replaces ? rivalsOf(step, run) : [])) {
    alertWaiting(step, step.active);
    if (!run.replaces || needsGate(step, run)) return;
  }
  if (gate && needsGate(step, run)) {
    run.phase = { is: "gating" };
    step.effects.push({ type: "gate", call: gateCall(step, run, gate.url) });
    return;
  }
  if (run.replaces) {
    for (const rival of rivalsOf(step, run)) abort(step, rival, { status: "cancelled", reason: "replaced" });
    run.replaces = false;
    if (!hasTurn(step, run, [])) return;
  }
  if (concurrencyKey !== null && run.lane === null) {
    run.lane = { key: concurrencyKey, granted: false };
    run.phase = { is: "in-line" };
    queueErrand(step, `slot ${run.id}`, { type: "join", key: concurrencyKey, runId: run.id, limit: concurrencyLimit });
    return;
  }
  send(step, run);
}

/** To send a run that is cancelled in the same breath would only waste it. */
function isBeingReplaced(step: Step, run: ActiveRun): boolean {
  if (!step.active.includes(run)) return true;
  const replaces = (later: ActiveRun): boolean =>
    later.replaces && later.phase.is === "held" && !needsGate(step, later) && rivalsOf(step, later).includes(run);
  return step.active.some(replaces);
}

function hasTurn(step: Step, run: ActiveRun, ignored: ActiveRun[]): boolean {
  if (run.lane?.granted) return true;
  const others = step.active.filter((other) => other !== run && !ignored.includes(other));
  if (run.owed && others.some((other) => other.owed && other.order < run.order)) return false;
  const out = others.filter((other) => other.phase.is !== "held" || other.lane !== null);
  return out.length < (countsBeforeLane(step, run, out) ? step.definition.concurrencyLimit : runsAtOnce(step));
}

/**
 * Whether a run with a shared key must first get a turn among its own subscription's. A gate would otherwise tell of
 * work that an earlier run is already doing, and a Lane knows nothing of runs that left under another key.
 */
function countsBeforeLane(step: Step, run: ActiveRun, out: ActiveRun[]): boolean {
  const { concurrencyKey: key } = step.definition;
  if (key === null) return false;
  return needsGate(step, run) || out.some(({ phase, lane }) => phase.is !== "gating" && lane?.key !== key);
}

/** How many runs the subscription itself lets out at a time. With a shared key, the Lane counts instead. */
export function runsAtOnce({ definition }: Snapshot): number {
  return definition.overlap === "allow" || definition.concurrencyKey !== null ? Infinity : definition.concurrencyLimit;
}

function send(step: Step, run: ActiveRun): void {
  const { now, definition } = step;
  const { headers: _, ...sentTo } = definition.target;
  if (run.firedAt === null) spend(step, { runs: 1 });
  run.firedAt ??= now;
  run.sentTo = sentTo;

  const number = (run.attempts.at(-1)?.number ?? 0) + 1;
  const kept = run.attempts.length < LIMITS.maxAttempts ? run.attempts : run.attempts.toSpliced(1, 1);
  run.attempts = [
    ...kept,
    { number, startedAt: iso(now), finishedAt: null, outcome: null, httpStatus: null, error: null },
  ];

  const call = startCall(step, run, number);
  run.phase = { is: "sending", deadline: now + call.timeoutMs + DISPATCH_MARGIN_MS };
  step.effects.push({ type: "start", call });
}
