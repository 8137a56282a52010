import type { Client } from "../client/client.ts";
import type { Fetch } from "../client/exchange.ts";
import type { Crons } from "./job.ts";
import type { Logger } from "./log.ts";

export interface EngineOptions<Context = unknown, Env = unknown> {
  /** The agent that holds the jobs' subscriptions. One engine has one agent to itself. */
  agent: string;
  /** Jobs by id, written out or from `loadCrons`. */
  crons: Crons<Context>;
  /** The address at which Belfry reaches `fetch`. `sync` needs it, and with it a cancel arrives at once. */
  url?: string;
  /** Headers for Belfry to send along, for an app behind an access proxy. */
  headers?: Record<string, string>;
  /** By default, one for the environment's `BELFRY_URL` and `BELFRY_TOKEN`. */
  client?: Client;
  /** The agent's signing secret. By default the client asks for it. */
  secret?: string;
  /** Makes each run's `context`, given the second argument of `fetch`. By default that argument is the context. */
  context?: (env: Env) => Context | Promise<Context>;
  /**
   * Whether to keep each request open until its run ends. By default, only on hosts that would otherwise stop the
   * work: Workers, Lambda, Vercel, Cloud Run and Azure Functions.
   */
  hold?: boolean;
  /** A run fails as `lost` when the app has been silent for this long. 60 by default. */
  leaseSeconds?: number;
  /** The app's own log. By default, JSON lines on the console. */
  logger?: Logger;
  /** For reports to Belfry, and for the default client. */
  fetch?: Fetch;
}

export interface SyncOptions {
  /** Says what would change, and changes nothing. */
  dryRun?: boolean;
  /** Syncs even though there is no valid job, which may remove subscriptions. */
  allowEmpty?: boolean;
}
