import type { Target } from "../contract/definition.ts";
import type { Alert, Delivery, GateAnswer } from "../contract/messages.ts";
import type { Report, RunReason } from "../contract/run.ts";
import type { Health, Source, SubscriptionName, SubscriptionState } from "../contract/subscription.ts";

/** What a decision asks the shell to do, once it is durable. */
export type Effect =
  | { type: "start"; call: StartCall }
  | { type: "gate"; call: GateCall }
  | { type: "poll"; call: FollowCall; askedAt: number }
  | { type: "errand"; number: number; errand: Errand };

/** An effect that is repeated until it is known to have happened. Each is safe to repeat. */
export type Errand =
  | { type: "list"; listing: Listing }
  | { type: "set-limit"; key: string; limit: number | null }
  | { type: "join"; key: string; runId: string; limit: number }
  | { type: "leave"; key: string; runId: string }
  | { type: "alert"; url: string; alert: Alert }
  | { type: "nudge"; url: string }
  | { type: "cancel"; call: CancelCall };

/** A subscription's row in the Directory. */
export interface Listing extends SubscriptionName {
  bornAt: number;
  revision: number;
  source: Source;
  state: SubscriptionState;
  health: Health;
  searchText: string;
}

export interface Call {
  agent: string;
  subscription: string;
  runId: string;
  target: Target;
}

export interface GateCall extends Call {
  delivery: Delivery;
}

export interface StartCall extends GateCall {
  timeoutMs: number;
  /** Since when an earlier attempt may have been accepted. */
  uncertainSince: number | null;
  callback: { origin: string; bornAt: number };
}

export interface FollowCall extends Call {
  statusUrl: string | null;
  cancelUrl: string | null;
}

export interface CancelCall extends FollowCall {
  reason: RunReason;
}

interface Answered {
  httpStatus: number | null;
}

interface Troubled extends Answered {
  error: string;
}

/** How a call to a target ended, in terms that hold for every protocol. */
export type Outcome =
  | ({ kind: "report"; report: Report } & Answered)
  | ({ kind: "unavailable"; uncertain: boolean; retryAfterMs: number | null } & Troubled)
  | ({ kind: "error"; retryAfterMs: number | null } & Troubled)
  | ({ kind: "timeout" } & Troubled)
  | ({ kind: "failed"; reason: RunReason } & Troubled);

export type GateOutcome = GateAnswer | { error: string };
