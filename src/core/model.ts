import type { Definition, Target } from "../contract/definition.ts";
import type { ActiveStatus, Attempt, FinalStatus, Run, RunCause, RunSummary, Usage } from "../contract/run.ts";
import type { Health, Pause, Resume, Source, SubscriptionState } from "../contract/subscription.ts";
import type { Errand } from "./effects.ts";

// These types are stored as JSON: a change to them needs a migration. Instants are epoch milliseconds.
// A decision may set a field of State or ActiveRun, but replaces whatever is nested in one. That is why it is readonly.

/** All that a subscription knows, apart from its history. */
export interface Snapshot {
  readonly definition: Definition;
  readonly state: Readonly<State>;
  /** In order of admission. */
  readonly active: readonly Readonly<ActiveRun>[];
}

export interface State {
  readonly agent: string;
  readonly id: string;
  /** Tells this subscription from an earlier one of the same name. */
  readonly bornAt: number;
  source: Source;
  /** Where the registering request came in: the origin of callback URLs. */
  origin: string;

  /** Where `everySeconds` counts from. */
  anchor: number;
  /** Every tick up to here is accounted for. */
  cursor: number;
  /** A tick that a run asked for, unless it is past the end. The schedule's own ticks before it do not occur. */
  pacedAt: number | null;
  /** Scheduled runs that count against `maxRuns`. */
  allotted: number;
  override: Readonly<Pause> | "resumed" | null;
  /** Set while the pause is one that resuming the agent lifts. It keeps the override that the pause covers. */
  bulkPause: Readonly<{ covers: "resumed" | null }> | null;
  lastResume: Readonly<Resume> | null;
  backfill: Readonly<{ from: number; to: number; cursor: number; waitReported: boolean }> | null;
  lastRequestAt: number;

  counters: Readonly<Record<FinalStatus, number>>;
  recent: readonly FinalStatus[];
  lastRun: Readonly<RunSummary> | null;
  lastFailure: Readonly<RunSummary> | null;
  previous: Readonly<{ scheduledAt: string; result: unknown }> | null;
  spend: Readonly<Spending> | null;

  health: Health;
  failuresInRow: number;
  /** Only the gate has failed, so its next answer is a recovery. */
  gateFailed: boolean;
  /** Missed ticks were reported, and no run has completed since. */
  missReported: boolean;

  /** What the Directory was last told. */
  listed: Readonly<{ state: SubscriptionState; health: Health }>;
  outbox: readonly Readonly<PendingErrand>[];
  /** Numbers errands and runs, so that their order is known. */
  sequence: number;
}

export interface Spending {
  until: number;
  runs: number;
  tokens: number;
  usd: number;
  reported: boolean;
}

export interface PendingErrand {
  number: number;
  /** A newer errand on the same subject replaces this one. */
  subject: string;
  errand: Errand;
  tries: number;
  dueAt: number;
}

/** Where an active run stands. Its public status follows from this. */
export type Phase = Readonly<
  | { is: "held" }
  | { is: "gating" }
  | { is: "in-line" }
  | { is: "sending"; deadline: number }
  | { is: "backoff"; until: number }
  | Open
>;

/** The target has accepted the run, and reports on it. */
export interface Open {
  is: "open";
  status: ActiveStatus;
  /** When the status last changed to or from `waiting`. */
  since: number;
  reportedAt: number;
  /** Time before `since` that counts against `timeoutSeconds`. */
  workedMs: number;
  leaseUntil: number | null;
  pollAt: number | null;
  /** No deadline applies before this. */
  reprievedUntil: number;
}

export interface ActiveRun {
  readonly id: string;
  readonly order: number;
  readonly idempotencyKey: string;
  readonly cause: RunCause;
  readonly scheduledAt: number;
  /** When it should have been sent: its tick plus jitter, or when it was asked for. */
  readonly dueAt: number;
  /** Replaces the definition's payload, unless null. */
  payload: unknown;
  phase: Phase;

  /** Part of a backlog, whose runs go one after another. */
  owed: boolean;
  needsGate: boolean;
  /** Cancels the runs before it, once the gate has let it through. */
  replaces: boolean;
  counted: boolean;
  lane: Readonly<{ key: string; granted: boolean }> | null;

  firedAt: number | null;
  attempts: readonly Readonly<Attempt>[];
  serverErrors: number;
  /** Why the latest attempt did not get through. */
  outage: "target" | "crash" | null;
  /** When an attempt first ended that may have been accepted without our learning of it. */
  uncertainSince: number | null;
  /** Where the latest attempt went. Polls and cancels go there too, whatever edits follow. */
  sentTo: Readonly<Omit<Target, "headers">> | null;
  /** Targets and gates that edits have replaced since it left. Their secrets must still stay out of the history. */
  formerAddresses: readonly Readonly<Address>[];

  statusUrl: string | null;
  cancelUrl: string | null;
  executor: string | null;
  result: unknown;
  usage: Readonly<Usage> | null;
  log: Readonly<Log>;
  waitReported: boolean;
}

export interface Address {
  url: string;
  headers?: Record<string, string>;
}

export interface Log {
  lines: readonly string[];
  bytes: number;
  /** Lines reported so far, kept or not. */
  seen: number;
  full: boolean;
  /** The latest batches that came without an offset, to know them again. */
  batches: readonly Readonly<{ length: number; digest: string }>[];
}

/** A row of the history. */
export interface FinishedRun {
  run: Run;
  /** Kept for a retry. */
  payload: unknown;
}

export interface PastRun {
  id: string;
  status: FinalStatus;
  sent: boolean;
}

/** The history as a decision may read it. */
export interface Past {
  /** Finished runs with a `scheduledAt` from `first` to `last`, oldest first. */
  between(first: number, last: number): PastRun[];
}
