export const TARGET_TYPES = ["webhook", "engine", "a2a", "langgraph"] as const;
export const OVERLAP_POLICIES = ["skip", "queue-one", "queue-all", "replace", "allow"] as const;
export const CATCH_UP_POLICIES = ["all", "run_once", "skip"] as const;
export const DST_RULES = ["once", "wall-clock"] as const;

export type TargetType = (typeof TARGET_TYPES)[number];
export type OverlapPolicy = (typeof OVERLAP_POLICIES)[number];
export type CatchUpPolicy = (typeof CATCH_UP_POLICIES)[number];
export type DstRule = (typeof DST_RULES)[number];

/** Stands for a header's value in replies. Sent back, it keeps the stored value. */
export const REDACTED = "[redacted]";

/** Where runs are sent. */
export interface Target {
  type: TargetType;
  url: string;
  /** Sent with every request to the target's origin. Values are write-only. */
  headers: Record<string, string>;
  /** For `langgraph`: the graph's name or the assistant's id. */
  assistantId?: string;
}

export interface TargetInput extends Partial<Target> {
  url: string;
}

/** What becomes of ticks that could not be sent on time. */
export interface CatchUp {
  policy: CatchUpPolicy;
  /** Nothing older is sent. */
  windowSeconds: number;
  /** How many ticks `all` keeps. */
  limit: number;
  /** The newest tick is on time for this long. */
  graceSeconds: number;
}

/** Once any of the amounts is spent, ticks are skipped until the day or month ends. */
export interface Budget {
  per: "day" | "month";
  runs?: number;
  tokens?: number;
  usd?: number;
}

/** The bounds within which a completed run may pick the next tick, counted from its end. */
export interface Pacing {
  minSeconds: number;
  maxSeconds: number;
}

/** When ticks occur. Exactly one of `cron`, `everySeconds` and `at` is set. */
export interface Timing {
  cron: string | null;
  everySeconds: number | null;
  at: string | null;
  timezone: string;
  dst: DstRule;
  startAt: string | null;
  endAt: string | null;
  /** Cron expressions and local dates (`2027-12-25`) on which no tick occurs. */
  exclude: string[];
}

/** A subscription's settings, with every default filled in. */
export interface Definition extends Timing {
  target: Target;
  /** Any JSON. With null, a run's payload is `{ scheduledAt }`. */
  payload: unknown;
  objective: string | null;
  name: string | null;
  description: string | null;
  enabled: boolean;
  overlap: OverlapPolicy;
  concurrencyKey: string | null;
  concurrencyLimit: number;
  catchUp: CatchUp;
  retry: { maxAttempts: number };
  /** Per attempt for a webhook; from acceptance for other targets, where null means none. */
  timeoutSeconds: number | null;
  waitingTimeoutSeconds: number | null;
  notify: { url: string } | null;
  jitterSeconds: number;
  maxRuns: number | null;
  pauseAfterFailures: number | null;
  gate: { url: string } | null;
  budget: Budget | null;
  pacing: Pacing | null;
}

/** A subscription's settings as they are written: a schedule, a target, and whatever differs from the defaults. */
export interface DefinitionInput extends Partial<Omit<Definition, "target" | "catchUp" | "retry">> {
  /** Required, unless the key or a declaration's `defaults` supply it. */
  target?: TargetInput;
  catchUp?: CatchUpPolicy | Partial<CatchUp>;
  retry?: { maxAttempts?: number };
}

/** A change to some settings. null restores a default, or removes a header. */
export type DefinitionPatch = {
  [Field in Exclude<keyof DefinitionInput, "target">]?: DefinitionInput[Field] | null;
} & { target?: Partial<Omit<Target, "headers">> & { headers?: Record<string, string | null> | null } };

export const DEFAULT_CATCH_UP: CatchUp = { policy: "run_once", windowSeconds: 86_400, limit: 12, graceSeconds: 600 };

export function defaultTimeoutSeconds(type: TargetType): number {
  return type === "webhook" ? 300 : 3600;
}

/** Spread between older and `newer` settings, it has a schedule of one kind take the place of one of another. */
export function scheduleClearedBy(newer: Record<string, unknown>): Record<string, null> {
  return newer.cron || newer.everySeconds || newer.at ? { cron: null, everySeconds: null, at: null } : {};
}

/** The id of a cron subscription that was given none. */
export function defaultId(cron: string): string {
  return `cron:${cron.trim().replace(/\s+/g, " ")}`;
}
