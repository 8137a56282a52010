import type { Steering } from "./events.ts";
import type { Step } from "./step.ts";
import { isPaused } from "./ticks.ts";
import { iso } from "./time.ts";

/** A pause or a resume overrides `enabled`, until a reset. */
export function steer(step: Step, { type, by, reason, isForAgent }: Steering): void {
  const { state } = step;
  const { bulkPause } = state;
  const pause = state.override === "resumed" ? null : state.override;
  const signed = { at: iso(step.now), by, reason };
  // What was paused or switched off by itself is not for the agent's resume to start.
  if (isForAgent && type !== "pause" && !bulkPause) return;
  if (isForAgent && type === "pause") return pauseInBulk(step, by, reason);

  state.bulkPause = null;
  if (type === "pause") {
    if (pause === null || bulkPause || reason !== null) state.override = signed;
    return;
  }
  const wasPaused = isPaused(step);
  const own = type === "resume" ? "resumed" : null;
  state.override = isForAgent && bulkPause ? bulkPause.covers : own;
  if (!wasPaused) return;
  state.failuresInRow = 0;
  if (!isPaused(step)) state.lastResume = { ...signed, pause };
}

/** The pause of a whole agent, or Belfry's own, which one outage brings on many. It leaves an earlier pause as it is. */
export function pauseInBulk({ state, now }: Step, by: string, reason: string | null): void {
  if (state.override !== null && state.override !== "resumed") return;
  state.bulkPause = { covers: state.override };
  state.override = { at: iso(now), by, reason };
}
