import {
  type AttemptOutcome,
  isActive,
  RUN_REASONS,
  type Run,
  type RunCause,
  type RunStatus,
  type RunSummary,
} from "../../contract/run.ts";
import { counted } from "./numbers.ts";
import { dueText } from "./time.ts";

export type Tone = "good" | "bad" | "warning" | "busy" | "neutral";

export const STATUSES: Record<RunStatus, { label: string; tone: Tone }> = {
  queued: { label: "Queued", tone: "neutral" },
  running: { label: "Running", tone: "busy" },
  waiting: { label: "Waiting", tone: "warning" },
  interrupted: { label: "Interrupted", tone: "warning" },
  completed: { label: "Completed", tone: "good" },
  failed: { label: "Failed", tone: "bad" },
  cancelled: { label: "Cancelled", tone: "neutral" },
  skipped: { label: "Skipped", tone: "neutral" },
  missed: { label: "Missed", tone: "warning" },
};

export const CAUSES: Record<RunCause, string> = {
  schedule: "Scheduled",
  "catch-up": "Catch-up",
  manual: "Manual",
  backfill: "Backfill",
  retry: "Retry",
};

export const ATTEMPTS: Record<AttemptOutcome, { label: string; tone: Tone }> = {
  accepted: { label: "Accepted", tone: "good" },
  unavailable: { label: "Unavailable", tone: "warning" },
  error: { label: "Server error", tone: "bad" },
  timeout: { label: "Timed out", tone: "bad" },
  failed: { label: "Failed", tone: "bad" },
  abandoned: { label: "Abandoned", tone: "neutral" },
};

/** Why a run is as it is, in a sentence or two. Empty where the status says it all. */
export function explainRun(run: RunSummary | Run, now: number): string {
  switch (run.status) {
    case "queued":
      return run.firedAt ? "The engine has queued it." : "Belfry holds it until its turn comes.";
    case "running":
    case "completed":
      return "";
    case "waiting":
      return "The engine is waiting for a person, or for input.";
    case "interrupted": {
      if (!("attempts" in run) || !run.nextAttemptAt) return "The engine was interrupted, and may go on.";
      const cause = run.attempts.at(-1)?.error ?? "The delivery did not get through.";
      return `Next attempt ${dueText(run.nextAttemptAt, now)}. ${cause}`;
    }
    default: {
      const ticks = (run.count ?? 1) > 1 ? `${counted(run.count ?? 1, "tick")} in a row. ` : "";
      return ticks + (run.error ?? (run.reason ? RUN_REASONS[run.reason] : ""));
    }
  }
}

/** How long after its tick a run was first sent. It means nothing for a run that a person asked for. */
export function delayMs({ cause, attempts: [first], scheduledAt }: Run): number | null {
  if (!first || (cause !== "schedule" && cause !== "catch-up")) return null;
  return Math.max(0, Date.parse(first.startedAt) - Date.parse(scheduledAt));
}

/** Whether some run of this tick has completed or is active, so that one more would repeat the work. */
export function isCovered({ scheduledAt }: RunSummary, runs: RunSummary[]): boolean {
  return runs.some((run) => run.scheduledAt === scheduledAt && (run.status === "completed" || isActive(run.status)));
}

/** A result or payload for reading: text as it is, anything else as JSON. */
export function valueText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value, null, 2);
}
