export const UNIT_SECONDS = { d: 86_400, h: 3600, m: 60, s: 1 };

const PART = /(\d+(?:\.\d+)?) *(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?|$)(?![a-z]) */gy;

/** Reads `90`, `90s`, `1.5h` or `1 hour 30 min`. null if the text is none of these. */
export function readSeconds(given: string): number | null {
  const text = given.trim().toLowerCase();
  const parts = [...text.matchAll(PART)];
  // In "1h30", the 30 is not meant as seconds.
  const lacksUnit = parts.length > 1 && parts.at(-1)?.[2] === "";
  if (text === "" || lacksUnit || parts.map(([part]) => part).join("") !== text) return null;
  const secondsOf = (unit = ""): number => UNIT_SECONDS[(unit[0] ?? "s") as keyof typeof UNIT_SECONDS];
  return Math.round(parts.reduce((sum, [, count, unit]) => sum + Number(count) * secondsOf(unit), 0) * 1000) / 1000;
}

/** A count of each unit, largest first, and "" for a unit of which there is none: `["", "1h", "30m", ""]`. */
export function unitsOf(seconds: number): string[] {
  let rest = seconds;
  return Object.entries(UNIT_SECONDS).map(([unit, size]) => {
    const count = Math.floor(rest / size);
    rest -= count * size;
    return count > 0 ? `${count}${unit}` : "";
  });
}
