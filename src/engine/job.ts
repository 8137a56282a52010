import type { Client } from "../client/client.ts";
import type { DefinitionInput } from "../contract/definition.ts";
import type { GateAnswer } from "../contract/messages.ts";
import type { Usage } from "../contract/run.ts";

/** What a gate is given. */
export interface TickContext<Context = unknown, Payload = unknown> {
  /** The job's key in `crons`, or its file's name without the extension. */
  jobId: string;
  runId: string;
  /** The tick's own time. Base the work on this, not on the clock, and a late run does what a punctual one would. */
  scheduledAt: Date;
  payload: Payload;
  objective: string | null;
  /** Whether the run makes up for a tick that could not be sent on time. */
  catchup: boolean;
  /** Whether someone asked for this run. */
  manual: boolean;
  /** The last completed run. Its result is the place for a cursor. */
  previous: { scheduledAt: Date; result: unknown } | null;
  /** Aborted on timeout, cancel and shutdown. Pass it to whatever takes one, or the work outlives its run. */
  signal: AbortSignal;
  belfry: Client;
  /** The app's own: what the engine's `context` function gives, or else a Worker's `env`. */
  context: Context;
  /**
   * Writes a line to the run's history, and to the app's log with secrets hidden. A gate's lines go to the app's log alone.
   * @example log("Fetched", { items: 12 });
   */
  log(...values: unknown[]): void;
}

/** What a handler is given. */
export interface CronContext<Context = unknown, Payload = unknown> extends TickContext<Context, Payload> {
  /**
   * Records the run as skipped, with the reason `nothing_to_do`.
   * @example if (mail.length === 0) return skip("No new mail.");
   */
  skip(why?: string): void;
  /**
   * Adds to what the run has spent, which counts against the job's `budget` even if the run then fails.
   * @example spend({ tokens: reply.usage.totalTokens, usd: 0.02 });
   */
  spend(usage: Usage): void;
  /**
   * Asks for the next tick at this time, within the job's `pacing`.
   * @example setNextRunAt(new Date(Date.now() + 15 * 60_000));
   */
  setNextRunAt(time: Date): void;
  /**
   * Shows the run as `waiting` until the promise settles. That time counts against `waitingTimeoutSeconds`, and not
   * against `timeoutSeconds`. Throws the signal's reason if the run ends first.
   * @example if (await waitFor(approvals.ask("Refund 40 orders?"))) await refund();
   */
  waitFor<Value>(pending: PromiseLike<Value>): Promise<Value>;
}

export type Gate<Context = unknown, Payload = unknown> = (
  context: TickContext<Context, Payload>,
) => boolean | GateAnswer | Promise<boolean | GateAnswer>;

/** A schedule, its handler, and any other setting of a subscription. */
export interface CronJob<Context = unknown, Payload = unknown>
  extends Omit<DefinitionInput, "cron" | "target" | "gate" | "payload" | "timeoutSeconds"> {
  /** A cron expression. Leave it out to use `everySeconds` or `at`. */
  schedule?: string;
  payload?: Payload;
  /** 300 by default. Infinity means none. */
  timeoutSeconds?: number;
  /** Short for `catchUp.windowSeconds`. 0 turns catching up off. */
  catchUpWindowSeconds?: number;
  /** Deployments with another `CHANNEL` ignore the job. */
  channel?: string;
  /** A cheap check before each scheduled run. On false the tick is skipped, and the handler is spared. */
  gate?: Gate<Context, Payload> | { url: string };
  /** What it returns is the run's result. A throw fails this run alone. */
  handler(context: CronContext<Context, Payload>): unknown;
}

/** Stands for a job that could not be loaded. Belfry shows the reason, and leaves the job's subscription alone. */
export interface RejectedCron {
  loadError: string;
}

/** Jobs by id. */
// biome-ignore lint/suspicious/noExplicitAny: each job has a payload type of its own, which it both holds and takes.
export type Crons<Context = unknown> = Record<string, CronJob<Context, any> | RejectedCron>;

export function isRejected(job: object): job is RejectedCron {
  return "loadError" in job;
}
