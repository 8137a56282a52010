import type { GateOutcome } from "./effects.ts";
import { finish } from "./finish.ts";
import { noteGateAnswer } from "./health.ts";
import { addressesOf, scrubError } from "./secrets.ts";
import { activeRun, type Step } from "./step.ts";

/** A gate's answer ends the run, or hands it back to `launchReady`. */
export function applyGateAnswer(step: Step, runId: string, outcome: GateOutcome): void {
  const run = activeRun(step, runId);
  if (run?.phase.is !== "gating") return;
  if ("error" in outcome) {
    return finish(step, run, {
      status: "failed",
      reason: "gate",
      error: scrubError(addressesOf(step.definition, run), outcome.error),
    });
  }
  if (!outcome.fire) {
    noteGateAnswer(step, run);
    return finish(step, run, { status: "skipped", reason: "gate" });
  }
  run.payload = outcome.payload ?? run.payload;
  run.needsGate = false;
  run.phase = { is: "held" };
}
