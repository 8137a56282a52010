import { digestOf } from "./hash.ts";
import type { Step } from "./step.ts";
import { iso } from "./time.ts";

// A run id is `run_`, its scheduledAt, its repeat number, and a hash. Ids therefore sort by tick, so the history
// needs no index for look-ups, order or pruning. An index would cost a billed row for every run.
const TIME_ENDS = "run_".length + 9;
const REPEAT_ENDS = TIME_ENDS + 4;

/** Sorts before the ids of this instant's runs, and after those of all earlier ones. */
export function idFloor(scheduledAt: number): string {
  return `run_${Math.max(scheduledAt, 0).toString(36).padStart(9, "0")}`;
}

/** `repeat` is 0 for a tick's own run, and counts up each time a person runs the tick again. */
export function nameRun(step: Step, scheduledAt: number, repeat: number): { id: string; idempotencyKey: string } {
  const idempotencyKey = `${step.state.id}@${iso(scheduledAt)}${repeat > 0 ? `#${repeat}` : ""}`;
  const digest = digestOf(step.deployment.channel, step.state.agent, idempotencyKey);
  return { id: idFloor(scheduledAt) + repeat.toString(36).padStart(4, "0") + digest, idempotencyKey };
}

export function isRunId(text: string): boolean {
  return /^run_[0-9a-z]{33}$/.test(text);
}

export function scheduledAtOf(runId: string): number {
  return Number.parseInt(runId.slice("run_".length, TIME_ENDS), 36);
}

/** A run that exists, active or finished. */
export interface KnownRun {
  id: string;
  /** It was sent, or still may be. */
  live: boolean;
}

/** The runs with a `scheduledAt` from `first` to `last`, oldest first. */
export function runsBetween(step: Step, first: number, last: number): KnownRun[] {
  const inRange = ({ id }: KnownRun): boolean => scheduledAtOf(id) >= first && scheduledAtOf(id) <= last;
  return [
    ...step.past.between(first, last).map(({ id, sent }) => ({ id, live: sent })),
    ...step.finished.map(({ run }) => ({ id: run.id, live: run.firedAt !== null })).filter(inRange),
    ...step.active.map(({ id }) => ({ id, live: true })).filter(inRange),
  ].sort((a, b) => (a.id < b.id ? -1 : 1));
}

/** The repeat number for one more run of the tick that these runs belong to. */
export function nextRepeat(runsOfTick: KnownRun[]): number {
  const last = runsOfTick.at(-1);
  return 1 + (last ? Number.parseInt(last.id.slice(TIME_ENDS, REPEAT_ENDS), 36) : 0);
}
