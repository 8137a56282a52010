import { isRecord, shorten } from "../contract/json.ts";
import type { Problem } from "../contract/problems.ts";
import { BelfryError, messageOf } from "./errors.ts";

/** The global `fetch`, a service binding's, or a Hono app's `request`. */
export type Fetch = (url: string, init: RequestInit) => Response | Promise<Response>;

export interface Exchange {
  url: string;
  method: string;
  headers: Record<string, string>;
  body?: string;
  timeoutMs: number;
  signal?: AbortSignal;
}

/** Makes one request to Belfry, and gives the JSON of its answer. Throws a BelfryError, or the signal's reason. */
export async function exchange({ url, timeoutMs, signal, ...init }: Exchange, send: Fetch = fetch): Promise<unknown> {
  const { origin } = new URL(url);
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(new Error(`no answer in ${timeoutMs / 1000} s`)), timeoutMs);
  let response: Response;
  let text: string;
  try {
    const signals = signal ? [signal, timeout.signal] : [timeout.signal];
    // Following a redirect would turn a POST into a GET, which then seems to succeed.
    response = await send(url, { ...init, redirect: "manual", signal: AbortSignal.any(signals) });
    text = await response.text();
  } catch (cause) {
    signal?.throwIfAborted();
    const why = messageOf((cause instanceof Error && cause.cause) || cause) || messageOf(cause);
    throw new BelfryError("unreachable", `Could not reach Belfry at ${origin} (${why}).`, { cause });
  } finally {
    clearTimeout(timer);
  }

  if (response.status === 204) return undefined;
  const json = parseObject(text);
  if (json && response.ok) return json;
  if (json && typeof json.code === "string" && typeof json.detail === "string") {
    throw BelfryError.from(json as unknown as Problem);
  }
  const location = response.headers.get("location");
  const answer = location ? `a redirect to ${location}` : JSON.stringify(shorten(text.trim(), 120));
  const message = `${origin} did not answer as Belfry does: HTTP ${response.status}, ${answer}. Check the URL.`;
  throw new BelfryError("unexpected_response", message, { status: response.status });
}

function parseObject(text: string): Record<string, unknown> | null {
  try {
    const json: unknown = JSON.parse(text);
    return isRecord(json) ? json : null;
  } catch {
    return null;
  }
}
