import type { Definition } from "../contract/definition.ts";
import type { Effect } from "./effects.ts";
import type { ActiveRun, FinishedRun, Past, Snapshot, State } from "./model.ts";

export interface Deployment {
  channel: string;
  notifyUrl: string | null;
  publicUrl: string | null;
}

/** All that a decision knows of the world outside its snapshot. */
export interface Circumstances {
  now: number;
  deployment: Deployment;
  past: Past;
  /** Whether a start or gate call for this run is under way. After a crash, none is. */
  isCalling: (runId: string) => boolean;
}

/** One decision in the making: a private copy of the snapshot, and what has come of it so far. */
export interface Step extends Circumstances {
  definition: Definition;
  state: State;
  active: ActiveRun[];
  finished: FinishedRun[];
  effects: Effect[];
}

export function beginStep({ definition, state, active }: Snapshot, circumstances: Circumstances): Step {
  const copies = active.map((run) => ({ ...run }));
  return { ...circumstances, definition, state: { ...state }, active: copies, finished: [], effects: [] };
}

/** Whatever did not change keeps its identity, which is how the store knows what to write. */
export function snapshotAfter(step: Step, before: Snapshot): Snapshot {
  const originals = new Map(before.active.map((run) => [run.id, run]));
  const active = step.active.map((run) => keepIfSame(originals.get(run.id), run));
  return keepIfSame(before, {
    definition: step.definition,
    state: keepIfSame(before.state, step.state),
    active: active.length === before.active.length ? keepIfSame(before.active, active) : active,
  });
}

function keepIfSame<Value extends object>(original: Value | undefined, copy: Value): Value {
  if (!original) return copy;
  // By position, which is several times faster than by name. A copy has its fields in the original's order.
  const values = Object.values(original);
  return Object.values(copy).every((value, index) => value === values[index]) ? original : copy;
}

export function activeRun({ active }: Step, runId: string): ActiveRun | undefined {
  return active.find((run) => run.id === runId);
}
