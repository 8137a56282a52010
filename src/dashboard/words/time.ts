const UNITS = [
  ["d", "day", 86_400],
  ["h", "hour", 3600],
  ["m", "minute", 60],
  ["s", "second", 1],
] as const;

const DAY_MS = 86_400_000;

/** Exact, in the form that `readSeconds` takes: `1h 30m`. */
export function secondsText(seconds: number): string {
  const parts = UNITS.map(([symbol, , size], index) => {
    const count = Math.floor((seconds % (UNITS[index - 1]?.[2] ?? Infinity)) / size);
    return count > 0 ? `${count}${symbol}` : "";
  });
  return parts.filter(Boolean).join(" ") || "0s";
}

/** Reads `90`, `90s`, `1.5h` or `1 hour 30 min`. null if the text is none of these. */
export function readSeconds(text: string): number | null {
  const tidy = text.trim().toLowerCase();
  if (/^\d+$/.test(tidy)) return Number(tidy);
  let total = 0;
  const rest = tidy.replace(/(\d+(?:\.\d+)?)\s*([a-z]+)\s*/g, (_, count: string, word: string) => {
    const stem = word.replace(/^hrs?$/, "h").replace(/(?<=..)s$/, "");
    total += Number(count) * (UNITS.find(([, name]) => name.startsWith(stem))?.[2] ?? Number.NaN);
    return "";
  });
  return tidy && !rest && !Number.isNaN(total) ? Math.round(total) : null;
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
