import { BelfryError } from "../client/errors.ts";

export const EXIT = {
  ok: 0,
  /** A run failed, an entry was rejected, or Belfry refused. */
  failed: 1,
  usage: 2,
  notFound: 3,
  denied: 4,
  unreachable: 5,
} as const;

/** A mistake in how the command was used. Its message says how to put that right. */
export class UsageError extends Error {}

export function exitCodeOf(error: unknown): number {
  if (error instanceof UsageError) return EXIT.usage;
  if (!(error instanceof BelfryError)) return EXIT.failed;
  switch (error.code) {
    case "invalid_json":
    case "invalid_request":
    case "too_large":
      return EXIT.usage;
    case "not_found":
      return EXIT.notFound;
    case "unauthorized":
    case "forbidden":
      return EXIT.denied;
    case "unreachable":
    case "unexpected_response":
    case "unavailable":
    case "not_configured":
      return EXIT.unreachable;
    default:
      return EXIT.failed;
  }
}

export const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

/** Aborts on Ctrl-C or a request to terminate, in place of ending the process. */
export function interruption(): AbortSignal {
  const interrupted = new AbortController();
  for (const signal of STOP_SIGNALS) process.on(signal, () => interrupted.abort());
  return interrupted.signal;
}
