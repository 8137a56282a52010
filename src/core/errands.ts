import { backoffMs } from "./backoff.ts";
import type { Errand } from "./effects.ts";
import type { State } from "./model.ts";
import { activeRun, type Step } from "./step.ts";
import { MINUTE } from "./time.ts";

/** An engine that is gone for good would otherwise gather one cancellation for each of its runs. */
const MOST_CANCEL_TRIES = 10;
const MOST_CANCELS = 50;

/** The watchdog knows no Lane or Notifier. If one loses its alarm, it is woken by those who wait for it. */
const ASK_AGAIN_MS = 15 * MINUTE;

type Outbox = State["outbox"];

/** Stored with the decision that causes it, so that it happens if and only if the decision does. */
export function queueErrand({ state, now }: Step, subject: string, errand: Errand, delayMs = 0): void {
  state.sequence += 1;
  // The first alert may be on its way. Were it replaced, the next could overtake it.
  const first = firstAlert(state.outbox);
  const others = state.outbox.filter((pending) => pending.subject !== subject || pending === first);
  state.outbox = [...others, { number: state.sequence, subject, errand, tries: 0, dueAt: now + delayMs }];
}

/** Alerts go one at a time, so that a failure never arrives after its recovery. */
export function runnableErrands(outbox: Outbox): Outbox {
  const first = firstAlert(outbox);
  return outbox.filter((pending) => pending.errand.type !== "alert" || pending === first);
}

function firstAlert(outbox: Outbox): Outbox[number] | undefined {
  return outbox.find(({ errand }) => errand.type === "alert");
}

/** The next try is planned before this one starts, so a failure or a crash needs no handling. */
export function runDueErrands(step: Step): void {
  const { state, now } = step;
  const due = runnableErrands(state.outbox).filter(({ dueAt }) => dueAt <= now);
  if (due.length === 0) return;
  const planned = state.outbox.map((pending) => {
    if (!due.includes(pending)) return pending;
    const { number, errand, tries } = pending;
    step.effects.push({ type: "errand", number, errand });
    return { ...pending, tries: tries + 1, dueAt: now + backoffMs(tries + 3, `${state.id} ${number}`) };
  });
  const cancels = planned.filter(({ errand, tries }) => errand.type === "cancel" && tries < MOST_CANCEL_TRIES);
  const kept = new Set(cancels.slice(-MOST_CANCELS));
  state.outbox = planned.filter((pending) => pending.errand.type !== "cancel" || kept.has(pending));
}

/** `mustWait` is a Lane's answer that it has no slot yet, or a Notifier's that it has alerts left to send. */
export function completeErrand(step: Step, number: number, mustWait: boolean): void {
  const done = step.state.outbox.find((pending) => pending.number === number);
  if (!done) return;
  const { subject, errand } = done;
  step.state.outbox = step.state.outbox.filter((pending) => pending !== done);
  if (mustWait) queueErrand(step, subject, errand, ASK_AGAIN_MS);
  else if (errand.type === "join") takeSlot(step, errand.runId);
  else if (errand.type === "alert")
    queueErrand(step, `nudge ${errand.url}`, { type: "nudge", url: errand.url }, ASK_AGAIN_MS);
}

export function takeSlot(step: Step, runId: string): void {
  const run = activeRun(step, runId);
  if (run?.phase.is !== "in-line" || !run.lane) return;
  run.lane = { ...run.lane, granted: true };
  run.phase = { is: "held" };
  step.state.outbox = step.state.outbox.filter(({ subject }) => subject !== `slot ${runId}`);
}
