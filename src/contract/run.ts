export const ACTIVE_STATUSES = ["queued", "running", "waiting", "interrupted"] as const;
export const FINAL_STATUSES = ["completed", "failed", "cancelled", "skipped", "missed"] as const;
export const RUN_STATUSES = [...ACTIVE_STATUSES, ...FINAL_STATUSES] as const;
export const REPORT_STATUSES = [...ACTIVE_STATUSES, "completed", "failed", "cancelled", "skipped"] as const;
export const RUN_CAUSES = ["schedule", "catch-up", "manual", "backfill", "retry"] as const;
export const ATTEMPT_OUTCOMES = ["accepted", "unavailable", "error", "timeout", "failed", "abandoned"] as const;

/** Each stable `reason` code, with its meaning in words. */
export const RUN_REASONS = {
  overlap: "An earlier run was still active.",
  too_many_active: "The subscription had as many active runs as it can hold.",
  budget: "The budget for this period was spent.",
  gate: "The gate did not let the run through.",
  nothing_to_do: "The engine had nothing to do.",
  catch_up: "Belfry was down or the tick was held up, and the catch-up policy no longer wanted it.",
  schedule_changed: "The schedule was changed before the tick was sent.",
  paused: "The subscription was paused before the run was delivered.",
  replaced: "A newer run replaced it.",
  requested: "It was cancelled on request.",
  reported: "The engine reported this outcome.",
  unavailable: "The target stayed unavailable for as long as the tick was wanted.",
  http_error: "The target answered with an error.",
  gone: "The target answered 410 Gone, which pauses the subscription.",
  redirect: "The target answered with a redirect, which is never followed.",
  forbidden_url: "This deployment may not call the target's URL.",
  bad_report: "The engine's answer was not a report.",
  unknown_outcome: "The target may have accepted the run, so it was not started again.",
  timeout: "The run took longer than its timeout.",
  waiting_timeout: "The run waited for longer than its waiting timeout.",
  lost: "The engine stopped reporting on the run, or no longer knows it.",
} as const;

export type ActiveStatus = (typeof ACTIVE_STATUSES)[number];
export type FinalStatus = (typeof FINAL_STATUSES)[number];
export type RunStatus = ActiveStatus | FinalStatus;
export type RunCause = (typeof RUN_CAUSES)[number];
export type RunReason = keyof typeof RUN_REASONS;
export type AttemptOutcome = (typeof ATTEMPT_OUTCOMES)[number];

export function isActive(status: RunStatus): status is ActiveStatus {
  return (ACTIVE_STATUSES as readonly RunStatus[]).includes(status);
}

/** What a run has spent in all. */
export interface Usage {
  tokens?: number;
  usd?: number;
}

/** One try at handing a run to its target. */
export interface Attempt {
  number: number;
  startedAt: string;
  finishedAt: string | null;
  /** null while the request is under way. */
  outcome: AttemptOutcome | null;
  httpStatus: number | null;
  error: string | null;
}

/** A run without its bulky parts. */
export interface RunSummary {
  id: string;
  cause: RunCause;
  status: RunStatus;
  reason: RunReason | null;
  scheduledAt: string;
  firedAt: string | null;
  finishedAt: string | null;
  durationMs: number | null;
  error: string | null;
  /** On a `missed` row: how many ticks it stands for, from `scheduledAt` to `lastScheduledAt`. */
  count?: number;
  lastScheduledAt?: string;
}

/** What became of a tick or a manual trigger. */
export interface Run extends RunSummary {
  agent: string;
  subscription: string;
  idempotencyKey: string;
  /** The first attempt and the latest 24. */
  attempts: Attempt[];
  /** When an `interrupted` delivery is tried again. */
  nextAttemptAt: string | null;
  result: unknown;
  logs: string[];
  usage: Usage | null;
}

/** An engine's word on a run: in its reply, by callback, or when polled. */
export interface Report {
  /** `skipped` means that there was nothing to do. */
  status: (typeof REPORT_STATUSES)[number];
  result?: unknown;
  error?: string;
  /** Lines to add to the run's log. */
  logs?: string[];
  /** How many lines of this run came before `logs`. With it, repeated lines are told apart exactly. */
  logOffset?: number;
  /** The run's total so far. */
  usage?: Usage;
  /** With `pacing`: when the next tick should be. */
  nextRunAt?: string;
  statusUrl?: string;
  cancelUrl?: string;
  /** The first one named owns the run. */
  executor?: string;
  /** The run fails as `lost` unless the next report comes within this time. */
  leaseSeconds?: number;
}
