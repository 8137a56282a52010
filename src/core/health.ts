import { RUN_REASONS, type Run } from "../contract/run.ts";
import { counted } from "../schedule/wording.ts";
import { alert } from "./alerts.ts";
import { summaryOf } from "./run-view.ts";
import { pauseInBulk } from "./steering.ts";
import type { Step } from "./step.ts";
import { isPaused, ticksLeftToBackfill } from "./ticks.ts";

/** Updates health from how a run ended. Only a change is worth an alert. */
export function noteEnding(step: Step, run: Run): void {
  const { state, definition } = step;
  if (run.status === "completed" || run.reason === "nothing_to_do") {
    state.missReported = false;
    markHealthy(step, run.id);
  } else if (run.status === "failed") {
    state.lastFailure = summaryOf(run);
    state.failuresInRow += 1;
    state.gateFailed = run.reason === "gate" && (state.health !== "failing" || state.gateFailed);
    markFailing(step, run.id, run.error ?? (run.reason && RUN_REASONS[run.reason]));
    if (state.failuresInRow >= (definition.pauseAfterFailures ?? Infinity)) {
      pauseItself(
        step,
        run,
        state.failuresInRow === 1 ? "A run failed." : `${state.failuresInRow} runs failed in a row.`,
      );
    }
  } else if (
    run.status === "missed" &&
    run.reason === "catch_up" &&
    !state.missReported &&
    state.health !== "failing"
  ) {
    state.missReported = true;
    const ticks = run.count === 1 ? "its tick of" : `${run.count} ticks from`;
    alert(step, "subscription.missed", run.id, `missed ${ticks} ${run.scheduledAt}.`);
  }
}

/** A gate that says no proves that the gate works, but says nothing of the target. */
export function noteGateAnswer(step: Step, run: { id: string }): void {
  if (step.state.gateFailed || step.state.health === "unknown") markHealthy(step, run.id);
}

export function markFailing(step: Step, runId: string, cause: string | null | undefined): void {
  if (step.state.health !== "failing") alert(step, "subscription.failing", runId, `is failing. ${cause ?? ""}`);
  step.state.health = "failing";
}

function markHealthy(step: Step, runId: string): void {
  const { state } = step;
  if (state.health === "failing") alert(step, "subscription.recovered", runId, "has recovered.");
  state.health = "ok";
  state.lastFailure = null;
  state.failuresInRow = 0;
  state.gateFailed = false;
}

/** A backfill goes on through a person's pause, but not through this one: it would only fail its way to the end. */
export function pauseItself(step: Step, run: { id: string }, reason: string): void {
  const left = ticksLeftToBackfill(step);
  step.state.backfill = null;
  const wasPaused = isPaused(step);
  if (wasPaused && left === 0) return;
  if (!wasPaused) pauseInBulk(step, "belfry", reason);
  const stopped = left > 0 ? ` Its backfill has stopped, with ${counted(left, "tick")} left.` : "";
  alert(step, "subscription.paused", run.id, `${wasPaused ? "is paused" : "has paused itself"}. ${reason}${stopped}`);
}
