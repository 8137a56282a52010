import { unitsOf } from "../../contract/duration.ts";

/** `2027-01-04 08:00:00`, in this machine's zone unless another is given. */
export function localTime(time: string | number, timeZone?: string): string {
  return formatFor(timeZone).format(new Date(time));
}

const formats = new Map<string | undefined, Intl.DateTimeFormat>();

function formatFor(timeZone: string | undefined): Intl.DateTimeFormat {
  // Swedish is the locale that writes dates in ISO order.
  const format =
    formats.get(timeZone) ?? new Intl.DateTimeFormat("sv", { dateStyle: "short", timeStyle: "medium", timeZone });
  formats.set(timeZone, format);
  return format;
}

export function localZone(): string {
  return formatFor(undefined).resolvedOptions().timeZone ?? "UTC";
}

/** The two largest units: `1h 30m`. */
export function duration(ms: number): string {
  if (ms < 1000) return `${ms}ms`;
  const parts = unitsOf(Math.round(ms / 1000));
  const first = parts.findIndex(Boolean);
  return parts
    .slice(first, first + 2)
    .join(" ")
    .trim();
}

export function relative(time: string): string {
  const ms = Date.parse(time) - Date.now();
  if (Math.abs(ms) < 1000) return "now";
  return ms > 0 ? `in ${duration(ms)}` : `${duration(-ms)} ago`;
}

export function when(time: string): string {
  return `${localTime(time)} (${relative(time)})`;
}
