import type { DefinitionInput, Target, TargetInput, Timing } from "./definition.ts";
import type { Run, RunStatus } from "./run.ts";
import type { Health, Subscription, SubscriptionName, SubscriptionState } from "./subscription.ts";

export interface PageQuery {
  /** 50 by default. */
  limit?: number;
  cursor?: string;
}

export interface SubscriptionQuery extends PageQuery {
  agent?: string;
  state?: SubscriptionState;
  health?: Health;
  /** Text to find in the agent, id, name, description, objective or expression, in any letter case. */
  q?: string;
  /** Include header values, for an export. Needs the admin token. */
  secrets?: boolean;
}

/** A subscription that is listed but could not be read. */
export interface BrokenSubscription extends SubscriptionName {
  error: string;
}

/** A page may be short, or even empty, before the last one: only a null `nextCursor` ends a list. */
export interface SubscriptionPage {
  subscriptions: Subscription[];
  broken: BrokenSubscription[];
  nextCursor: string | null;
}

export interface RunQuery extends PageQuery {
  status?: RunStatus;
}

export interface RunPage {
  runs: Run[];
  nextCursor: string | null;
}

export interface WaitQuery {
  /** Seconds to wait for an active run to change. */
  wait?: number;
  /** The status that the caller last saw. If it differs by now, there is no wait. */
  seen?: RunStatus;
}

export interface PreviewRequest extends Partial<Timing> {
  after?: string;
  /** 5 by default. */
  count?: number;
}

export interface Preview {
  summary: string;
  timezone: string;
  next: string[];
  /** For those of `next` that a clock change moves or repeats. */
  notes: { at: string; note: string }[];
}

export interface PauseRequest {
  reason?: string | null;
}

export interface TriggerRequest {
  scheduledAt?: string;
  payload?: unknown;
  /** Reach further back than the history, where a repeat cannot be noticed. */
  force?: boolean;
}

export interface Triggered {
  run: Run;
  deduplicated: boolean;
}

/** Both ends are included. */
export interface BackfillRequest {
  from: string;
  to: string;
  force?: boolean;
}

export interface BackfillStarted {
  from: string;
  to: string;
  /** How many ticks lie in the range, those that already ran included. */
  ticks: number;
}

export interface DeclaredSubscription extends DefinitionInput {
  id?: string;
  /** Deployments with another `CHANNEL` ignore the entry. */
  channel?: string;
  /** Why the declaring code could not load this entry. It is then rejected with that reason. */
  loadError?: string;
}

export interface Declaration {
  defaults?: DefinitionInput;
  subscriptions: DeclaredSubscription[];
}

/** An entry of a declaration that was refused. It stays visible until the agent's next declaration. */
export interface Rejected extends SubscriptionName {
  schedule: string | null;
  reason: string;
}

/** The lists hold subscription ids. */
export interface Declared {
  created: string[];
  updated: string[];
  unchanged: string[];
  removed: string[];
  rejected: Rejected[];
}

export interface Tally {
  subscriptions: number;
  paused: number;
  failing: number;
}

export interface Agent extends Tally {
  agent: string;
  rejected: Rejected[];
}

export interface AgentPage {
  agents: Agent[];
  nextCursor: string | null;
}

/** One page of a change to a whole agent. Repeat the call with `nextCursor` until that is null. */
export interface AgentChange {
  ids: string[];
  nextCursor: string | null;
}

export interface KeyRequest {
  name: string;
  access: "read" | "write";
  agent?: string | null;
  /** The only target that the key may send runs to, and the default of its subscriptions. */
  target?: TargetInput | null;
  /** The shortest interval at which the key may schedule or trigger a subscription. */
  minIntervalSeconds?: number | null;
}

/** Whoever holds a token, and what they may do. */
export interface Caller {
  name: string;
  access: "read" | "write" | "admin";
  agent: string | null;
  target: Target | null;
  minIntervalSeconds: number | null;
}

export interface Key extends Caller {
  id: string;
  access: "read" | "write";
  createdAt: string;
}

export interface CreatedKey extends Key {
  /** Shown only this once. */
  key: string;
}

export interface KeyPage {
  keys: Key[];
  nextCursor: string | null;
}

/** Totals over all that the caller can see. */
export interface Overview extends Tally {
  channel: string;
  caller: Caller;
  /** The first page's worth of rejected entries. Each agent lists all of its own. */
  rejected: Rejected[];
}
