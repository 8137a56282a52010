import type { Steering } from "./events.ts";
import type { Step } from "./step.ts";
import { isPaused } from "./ticks.ts";
import { iso } from "./time.ts";

/** A pause or a resume overrides `enabled`, until a reset. */
export function steer(step: Step, { type, by, reason }: Steering): void {
  const { state } = step;
  const pause = state.override === "resumed" ? null : state.override;
  const signed = { at: iso(step.now), by, reason };
  if (type === "pause") {
    if (pause === null || reason !== null) state.override = signed;
    return;
  }
  const wasPaused = isPaused(step);
  state.override = type === "resume" ? "resumed" : null;
  if (!wasPaused) return;
  state.failuresInRow = 0;
  if (!isPaused(step)) state.lastResume = { ...signed, pause };
}
