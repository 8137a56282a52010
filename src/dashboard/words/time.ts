import { UNIT_SECONDS, unitsOf } from "../../contract/duration.ts";

export const DAY_MS = UNIT_SECONDS.d * 1000;

/** Exact, in the form that `readSeconds` takes: `1h 30m`. */
export function secondsText(seconds: number): string {
  return unitsOf(seconds).filter(Boolean).join(" ") || "0s";
}

/** Rounded for a glance: `340ms`, `4.2s`, `3m 5s`. */
export function durationText(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  if (ms < 10_000) return `${Number((ms / 1000).toFixed(1))}s`;
  const seconds = Math.round(ms / 1000);
  return secondsText(seconds - (seconds % (seconds >= 86_400 ? 3600 : seconds >= 3600 ? 60 : 1)));
}

/** `in 3h 20m`, `5m ago`. */
export function relativeText(time: string, now: number): string {
  const ms = Date.parse(time) - now;
  const distance = Math.abs(ms);
  if (distance < 1000) return "just now";
  const step = distance < 60_000 ? 1000 : distance < DAY_MS ? 60_000 : distance < 7 * DAY_MS ? 3_600_000 : DAY_MS;
  const text = durationText(distance - (distance % step));
  return ms > 0 ? `in ${text}` : `${text} ago`;
}

/** As `relativeText`, for a time that is awaited and may have passed since it was read. */
export function dueText(time: string, now: number): string {
  return Date.parse(time) - now < 1000 ? "now" : relativeText(time, now);
}
