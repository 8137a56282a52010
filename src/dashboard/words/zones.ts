import { DAY_MS } from "./time.ts";

/** Browsers list these zones under names that their cities no longer have. */
const RENAMED: Record<string, string> = {
  "America/Godthab": "America/Nuuk",
  "Asia/Calcutta": "Asia/Kolkata",
  "Asia/Katmandu": "Asia/Kathmandu",
  "Asia/Rangoon": "Asia/Yangon",
  "Asia/Saigon": "Asia/Ho_Chi_Minh",
  "Europe/Kiev": "Europe/Kyiv",
};

export function localZone(): string {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return RENAMED[timeZone] ?? timeZone;
}

export function isZone(zone: string): boolean {
  try {
    wallClock(zone);
    return true;
  } catch {
    return false;
  }
}

/** UTC stands in for a zone that this browser does not know. The server may know newer ones. */
export function knownZone(zone: string): string {
  return isZone(zone) ? zone : "UTC";
}

const wallClocks = new Map<string, Intl.DateTimeFormat>();

function wallClock(timeZone: string): Intl.DateTimeFormat {
  const clock =
    wallClocks.get(timeZone) ?? new Intl.DateTimeFormat("sv", { timeZone, dateStyle: "short", timeStyle: "medium" });
  wallClocks.set(timeZone, clock);
  return clock;
}

/** What a zone's clocks read, as a `datetime-local` input writes it: `2027-01-04T08:00`, with seconds if any. */
export function wallText(time: string | number, zone: string): string {
  return wallClock(zone).format(new Date(time)).replace(" ", "T").replace(/:00$/, "");
}

function offsetMs(instant: number, zone: string): number {
  return Date.parse(`${wallText(instant, zone)}Z`) - Math.floor(instant / 1000) * 1000;
}

/**
 * The reverse of `wallText`, or null for no time at all. A repeated time is its first pass, and a skipped one is later.
 * The `original` instant is kept, to the millisecond, while it still reads as `wall`.
 */
export function instantOf(wall: string, zone: string, original?: string | null): string | null {
  if (original && wallText(original, zone) === wall) return original;
  const asUtc = Date.parse(`${wall}Z`);
  if (!/^\d{4}-/.test(wall) || Number.isNaN(asUtc)) return null;
  const before = asUtc - offsetMs(asUtc - DAY_MS, zone);
  const after = asUtc - offsetMs(asUtc + DAY_MS, zone);
  const instant = [before, after].find((candidate) => candidate + offsetMs(candidate, zone) === asUtc) ?? before;
  return new Date(instant).toISOString();
}

/** `Mon 4 Jan, 08:00`, with seconds if any, and the year if it is far off. */
export function timeText(time: string, zone: string, now: number): string {
  const [date = "", clock] = wallText(time, zone).split("T");
  const [weekday, day, month, year] = new Date(date).toUTCString().split(/,? /);
  const isFar = Math.abs(Date.parse(time) - now) > 180 * DAY_MS;
  return `${weekday} ${Number(day)} ${month}${isFar ? ` ${year}` : ""}, ${clock}`;
}

export interface ZoneChoice {
  zone: string;
  /** `UTC+05:30` */
  offset: string;
  /** `India Standard Time` */
  commonName: string;
}

/** UTC and the reader's own zone first. */
export function zoneChoices(now: number): ZoneChoice[] {
  const known = Intl.supportedValuesOf("timeZone").map((zone) => RENAMED[zone] ?? zone);
  return [...new Set(["UTC", localZone(), ...known.sort()])].map((zone) => {
    const offset = offsetMs(now, zone);
    const parts = new Intl.DateTimeFormat("en", { timeZone: zone, timeZoneName: "longGeneric" }).formatToParts(now);
    return {
      zone,
      offset: `UTC${offset < 0 ? "-" : "+"}${new Date(Math.abs(offset)).toISOString().slice(11, 16)}`,
      commonName: parts.find(({ type }) => type === "timeZoneName")?.value ?? "",
    };
  });
}

/** Zones whose own name matches come before those found by their common name or offset. */
export function searchZones(choices: ZoneChoice[], query: string): ZoneChoice[] {
  const fold = (text: string): string =>
    text.normalize("NFD").replace(/\p{M}/gu, "").replaceAll("_", " ").toLowerCase();
  const wanted = fold(query).trim();
  const byName = choices.filter(({ zone }) => fold(zone).includes(wanted));
  const byOther = choices.filter(({ commonName, offset }) => fold(`${commonName} ${offset}`).includes(wanted));
  return [...new Set([...byName, ...byOther])];
}
