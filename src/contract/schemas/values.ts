import * as z from "zod";
import { holdsRoundedNumber, jsonBytes, nestsTooDeep } from "../json.ts";
import { LIMITS } from "../limits.ts";

export const agentName = z.string().regex(new RegExp(`^[A-Za-z0-9][A-Za-z0-9._-]{0,${LIMITS.agentLength - 1}}$`), {
  error: `Must be 1 to ${LIMITS.agentLength} of A-Z, a-z, 0-9, ".", "_" and "-", starting with a letter or digit.`,
});

const printable = z
  .string()
  .min(1)
  .refine((text) => !/[\p{Cc}\p{Cs}]/u.test(text), "Must not hold control characters or broken Unicode.");

/** Composed, so that "é" names the same subscription however it was typed or saved. */
export const subscriptionId = printable
  .normalize("NFC")
  .refine((id) => [...id].length <= LIMITS.idLength, `Must have at most ${LIMITS.idLength} characters.`)
  .refine((id) => id !== "." && id !== "..", 'Must not be "." or "..", which a URL cannot hold.');

export const concurrencyKey = printable.normalize("NFC").max(LIMITS.idLength);
export const keyName = printable.max(LIMITS.labelLength);
export const label = z.string().max(LIMITS.labelLength);

export function seconds(least: number, most: number = LIMITS.durationSeconds): z.ZodNumber {
  return z.int().min(least).max(most);
}

const isoWithOffset = z.iso.datetime({ offset: true });

/** RFC 3339 and its everyday variants: a space for the T, no seconds, an offset without its colon. */
function standardTime(text: string): string {
  return text
    .trim()
    .toUpperCase()
    .replace(/^(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d)(:\d\d)?/, (_, date, time, second = ":00") => `${date}T${time}${second}`)
    .replace(/(T[\d:.]+) ?([+-]\d\d):?(\d\d)?$/, (_, time, hours, minutes = "00") => `${time}${hours}:${minutes}`);
}

/** Reads as ISO 8601 in UTC with milliseconds. */
export const instant = z
  .string()
  .max(64, { abort: true })
  .refine((text) => isoWithOffset.safeParse(standardTime(text)).success, {
    error: 'Must be a real date and time with an offset, such as "2027-01-04T08:00:00Z" or "…+01:00".',
    abort: true,
  })
  .overwrite(standardTime)
  .refine((text) => Date.parse(text) >= 0 && Number(text.slice(0, 4)) <= LIMITS.lastYear, {
    error: `Must lie between the years 1970 and ${LIMITS.lastYear}.`,
    abort: true,
  })
  .transform((text) => new Date(text).toISOString());

export const url = z
  .string()
  .trim()
  .max(LIMITS.urlLength, { abort: true })
  .refine((text) => /^https?:\/\//i.test(text) && URL.canParse(text), {
    error: 'Must be a whole URL, such as "https://example.com/hook".',
    abort: true,
  })
  .refine((text) => {
    const { username, password } = new URL(text);
    return !username && !password;
  }, "Must not hold a user name or password. Put credentials in the target's headers.");

export function json(mostBytes: number): z.ZodUnknown {
  return z
    .unknown()
    .refine((value) => !nestsTooDeep(value), { error: `Must nest at most ${LIMITS.nesting} levels deep.`, abort: true })
    .refine((value) => jsonBytes(value) <= mostBytes, `Must be at most ${mostBytes / 1024} KiB as JSON.`);
}

export const payload = json(LIMITS.payloadBytes).refine(
  (value) => !holdsRoundedNumber(value),
  `Holds a number beyond ±${Number.MAX_SAFE_INTEGER}, which would lose digits. Write it as text, in quotes.`,
);

/** Counts first, so that a huge list is refused without a look at its entries. */
export function listOf<Entry extends z.ZodType>(entry: Entry, most: number): z.ZodType<z.output<Entry>[], unknown> {
  return z.preprocess((value, context) => {
    if (Array.isArray(value) && value.length > most) {
      context.issues.push({ code: "too_big", origin: "array", maximum: most, input: value });
    }
    return value;
  }, z.array(entry).max(most));
}
