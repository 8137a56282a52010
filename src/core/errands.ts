import { backoffMs } from "./backoff.ts";
import type { Errand } from "./effects.ts";
import { activeRun, type Step } from "./step.ts";

/** An engine that is gone for good would otherwise gather one cancellation for each of its runs. */
const MOST_CANCEL_TRIES = 10;
const MOST_CANCELS = 50;

/** Stored with the decision that causes it, so that it happens if and only if the decision does. */
export function queueErrand({ state, now }: Step, subject: string, errand: Errand): void {
  state.sequence += 1;
  const others = state.outbox.filter((pending) => pending.subject !== subject);
  state.outbox = [...others, { number: state.sequence, subject, errand, tries: 0, dueAt: now }];
}

/** The next try is planned before this one starts, so a failure or a crash needs no handling. */
export function runDueErrands(step: Step): void {
  const { state, now } = step;
  if (!state.outbox.some(({ dueAt }) => dueAt <= now)) return;
  const planned = state.outbox.map((pending) => {
    if (pending.dueAt > now) return pending;
    const { number, errand, tries } = pending;
    step.effects.push({ type: "errand", number, errand });
    return { ...pending, tries: tries + 1, dueAt: now + backoffMs(tries + 3, `${state.id} ${number}`) };
  });
  const cancels = planned.filter(({ errand, tries }) => errand.type === "cancel" && tries < MOST_CANCEL_TRIES);
  const kept = new Set(cancels.slice(-MOST_CANCELS));
  state.outbox = planned.filter((pending) => pending.errand.type !== "cancel" || kept.has(pending));
}

export function completeErrand(step: Step, number: number, granted: boolean): void {
  const done = step.state.outbox.find((pending) => pending.number === number);
  if (!done) return;
  step.state.outbox = step.state.outbox.filter((pending) => pending !== done);
  if (done.errand.type === "join" && granted) takeSlot(step, done.errand.runId);
}

export function takeSlot(step: Step, runId: string): void {
  const run = activeRun(step, runId);
  if (run?.phase.is !== "in-line" || !run.lane) return;
  run.lane = { ...run.lane, granted: true };
  run.phase = { is: "held" };
}
