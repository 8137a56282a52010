import { boundedCache, type Cache } from "./cache.ts";
import { calendarDay, DAY_MS, dayOf } from "./calendar.ts";

/** How a zone's clocks stand at some instant. */
export interface Clock {
  /** Local time minus UTC, in milliseconds. */
  offset: number;
  /**
   * After a clock change, and for as long as it was large: how far the clocks moved. Otherwise 0.
   * While it is negative, local times are in their second pass.
   */
  moved: number;
  /** Both hold at least until this instant, which is not included. */
  until: number;
}

/** A clock change, with the offsets on either side. */
interface Change {
  at: number;
  before: number;
  after: number;
}

interface Zone {
  format: Intl.DateTimeFormat;
  offsets: Cache<number>;
  changes: Cache<number>;
}

/** Intl cannot list clock changes, so they are found by sampling. No zone has had two within six days since 1970. */
const SAMPLE_MS = 4 * DAY_MS;

const zones = boundedCache<Zone>(600);

export function clockAt(instant: number, timezone: string): Clock {
  if (timezone === "UTC") return { offset: 0, moved: 0, until: Infinity };
  const change = changeAround(instant, timezone);
  if (instant < change.at) return { offset: change.before, moved: 0, until: Math.min(change.at, instant + DAY_MS) };
  const moved = change.after - change.before;
  const settled = change.at + Math.abs(moved);
  return instant < settled
    ? { offset: change.after, moved, until: settled }
    : { offset: change.after, moved: 0, until: instant + DAY_MS };
}

/** The local date and time, as the instant at which a clock on UTC reads the same. */
export function wallTime(instant: number, timezone: string): number {
  return instant + clockAt(instant, timezone).offset;
}

/**
 * The first instant of the next local day or month.
 * @example periodEnd(Date.parse("2027-01-15T12:00Z"), "month", "Europe/Paris") // 2027-01-31T23:00Z
 */
export function periodEnd(instant: number, per: "day" | "month", timezone: string): number {
  const today = dayOf(wallTime(instant, timezone));
  const midnight = (today + 1 + (per === "month" ? calendarDay(today).daysLeft : 0)) * DAY_MS;
  // Some zones change their clocks at midnight, which then comes late, twice or not at all.
  for (let from = Math.max(instant, midnight - DAY_MS); ; ) {
    const { offset, until } = clockAt(from, timezone);
    if (midnight - offset < until) return Math.max(from, midnight - offset);
    from = until;
  }
}

/** Finds any change within a day of the instant. If there is none, `at` is infinite. */
function changeAround(instant: number, timezone: string): Change {
  const zone = zoneNamed(timezone);
  const first = Math.floor((instant - DAY_MS) / SAMPLE_MS);
  const before = sampledOffset(zone, first);
  for (let sample = first; sample * SAMPLE_MS < instant + DAY_MS; sample++) {
    const after = sampledOffset(zone, sample + 1);
    if (after === before) continue;
    const at = zone.changes(sample, () => findChange(zone, sample * SAMPLE_MS, before));
    if (at >= instant - DAY_MS) return { at, before, after };
    return { at: Infinity, before: after, after };
  }
  return { at: Infinity, before, after: before };
}

function findChange(zone: Zone, from: number, before: number): number {
  let [low, high] = [from, from + SAMPLE_MS];
  while (high - low > 1000) {
    const middle = low + Math.floor((high - low) / 2000) * 1000;
    if (readOffset(zone, middle) === before) low = middle;
    else high = middle;
  }
  return high;
}

function sampledOffset(zone: Zone, sample: number): number {
  return zone.offsets(sample, () => readOffset(zone, sample * SAMPLE_MS));
}

function readOffset(zone: Zone, instant: number): number {
  const [, sign, hours = 0, minutes = 0, seconds = 0] =
    /GMT([+-])(\d+):(\d+)(?::(\d+))?/.exec(zone.format.format(instant)) ?? [];
  return (sign === "-" ? -1000 : 1000) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}

/** The name under which Intl files a zone, which may be an alias. Throws a RangeError if it has none. */
export function resolvedName(timezone: string): string {
  return zoneNamed(timezone).format.resolvedOptions().timeZone;
}

function zoneNamed(timeZone: string): Zone {
  return zones(timeZone, () => ({
    format: new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset", year: "numeric" }),
    offsets: boundedCache(1024),
    changes: boundedCache(64),
  }));
}
