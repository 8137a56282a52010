import type { Definition } from "./definition.ts";
import type { FinalStatus, RunSummary } from "./run.ts";

export const SUBSCRIPTION_STATES = ["active", "paused", "finished"] as const;
export const HEALTHS = ["ok", "failing", "unknown"] as const;

export type SubscriptionState = (typeof SUBSCRIPTION_STATES)[number];
export type Health = (typeof HEALTHS)[number];
export type Source = "api" | "declared";

/** An agent and the id of one of its subscriptions. */
export interface SubscriptionName {
  agent: string;
  id: string;
}

export interface Pause {
  at: string;
  /** `admin`, a key's name, or `belfry` when the subscription paused itself. */
  by: string;
  reason: string | null;
}

/** The moment at which a resume or a reset set the ticks going again. */
export interface Resume {
  at: string;
  by: string;
  reason: string | null;
  /** The pause that it ended. null if the definition had the subscription switched off. */
  pause: Pause | null;
}

/** Lifetime totals. `runs` counts every run, skipped and active ones too; `missed` counts ticks. */
export interface Counters extends Record<FinalStatus, number> {
  runs: number;
}

/** What has been spent in the budget's current day or month. */
export interface Spend {
  runs: number;
  tokens: number;
  usd: number;
  resetsAt: string;
}

export interface Backfill {
  from: string;
  to: string;
  /** Ticks that it has yet to reach. */
  remaining: number;
}

/** What Belfry adds to a definition when it is read. */
export interface SubscriptionStatus extends SubscriptionName {
  source: Source;
  /** The schedule in words. */
  summary: string;
  state: SubscriptionState;
  pause: Pause | null;
  /** Set while a pause or resume overrides `enabled`. */
  override: "paused" | "resumed" | null;
  /** Ticks during a pause leave no run, so this is what explains such a gap in the history. */
  lastResume: Resume | null;
  health: Health;
  nextRunAt: string | null;
  activeRuns: number;
  /** The run that ended last. */
  lastRun: RunSummary | null;
  /** The run that failed last, until the subscription recovers. */
  lastFailure: RunSummary | null;
  /** How the latest runs ended, oldest first. */
  recent: FinalStatus[];
  counters: Counters;
  spend: Spend | null;
  backfill: Backfill | null;
  createdAt: string;
  /** Whether URLs were cut to their origins, as they are for a read key. */
  redacted: boolean;
}

export interface Subscription extends Definition, SubscriptionStatus {}
