import { shorten } from "../contract/json.ts";
import { HISTORY_MS } from "../contract/limits.ts";
import type { Outcome } from "../core/effects.ts";
import type { Exchange, HttpResponse } from "./wire.ts";

export type Trouble = Exclude<Outcome, { kind: "report" }>;

const UNAVAILABLE = new Set([408, 429, 502, 503, 521, 522, 523, 530]);
const TIMED_OUT = new Set([504, 524]);
const EXCERPT_LENGTH = 500;

export function isSuccess(exchange: Exchange): exchange is HttpResponse & { status: 200 } {
  return exchange.kind === "response" && exchange.status >= 200 && exchange.status < 300;
}

/** What an exchange means that did not end in a 2xx with its whole body. */
export function troubleOf(exchange: Exchange): Trouble {
  if (exchange.kind !== "response") {
    const facts = { error: exchange.error, httpStatus: null };
    if (exchange.kind === "timeout") return { kind: "timeout", ...facts };
    if (exchange.kind === "forbidden") return { kind: "failed", reason: "forbidden_url", ...facts };
    return { kind: "unavailable", uncertain: true, retryAfterMs: null, ...facts };
  }
  const { status, text, cut } = exchange;
  const facts = { error: `HTTP ${status}${text.trim() && `: ${excerptOf(text)}`}`, httpStatus: status };
  const retryAfterMs = retryAfterOf(exchange);
  if (status < 300) {
    if (cut === "timeout") return { kind: "timeout", httpStatus: status, error: "The answer did not end in time." };
    if (cut === "size") return unreadable(exchange, "The answer is too large.");
    return { kind: "unavailable", uncertain: true, retryAfterMs, httpStatus: status, error: "The answer broke off." };
  }
  // A gateway answers 502 also when the server behind it died with the request in hand.
  if (UNAVAILABLE.has(status)) return { kind: "unavailable", uncertain: status === 502, retryAfterMs, ...facts };
  if (TIMED_OUT.has(status)) return { kind: "timeout", ...facts };
  if (status >= 500) return { kind: "error", retryAfterMs, ...facts };
  if (status >= 400) return { kind: "failed", reason: status === 410 ? "gone" : "http_error", ...facts };
  const error = `HTTP ${status}: redirects are not followed. Register the URL that it leads to.`;
  return { kind: "failed", reason: "redirect", httpStatus: status, error };
}

/** For a poll: a run that the target no longer knows is lost. After any other trouble, the next poll may do better. */
export function pollTroubleOf(exchange: Exchange): Trouble {
  const trouble = troubleOf(exchange);
  const { httpStatus, error } = trouble;
  if (httpStatus === 404 || httpStatus === 410) return { kind: "failed", reason: "lost", httpStatus, error };
  return { kind: "error", retryAfterMs: null, httpStatus, error };
}

/** Whether the same request could still succeed. */
export function isTransient(trouble: Trouble): boolean {
  return trouble.kind !== "failed";
}

export function unreadable({ status, text }: HttpResponse, why: string): Trouble {
  const error = `${why} It began: ${excerptOf(text) || "(empty)"}`;
  return { kind: "failed", reason: "bad_report", httpStatus: status, error };
}

/** The body as JSON, or undefined if it is none. */
export function jsonOf({ text }: HttpResponse): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function excerptOf(text: string): string {
  return shorten(text.trim(), EXCERPT_LENGTH);
}

/** Seconds, or an HTTP date. No tick is wanted for longer than 30 days. */
function retryAfterOf({ retryAfter }: HttpResponse): number | null {
  if (retryAfter === null) return null;
  const delayMs = /^[\d.]+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return delayMs > 0 ? Math.ceil(Math.min(delayMs, HISTORY_MS)) : null;
}
