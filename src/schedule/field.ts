import { CronExpressionParser } from "cron-parser";
import { boundedCache } from "./cache.ts";
import { Mistake, quote } from "./mistake.ts";

/** One of the six fields of a cron expression. */
export interface Field {
  /** cron-parser's name for it. */
  key: "second" | "minute" | "hour" | "dayOfMonth" | "month" | "dayOfWeek";
  label: string;
  min: number;
  max: number;
  /** What it takes, for messages. */
  takes: string;
  /** The length of one step, where that is always the same. */
  unitSeconds?: number;
  names?: string[];
}

export const SECOND: Field = { key: "second", label: "second", min: 0, max: 59, takes: "0-59", unitSeconds: 1 };
export const MINUTE: Field = { key: "minute", label: "minute", min: 0, max: 59, takes: "0-59", unitSeconds: 60 };
export const HOUR: Field = { key: "hour", label: "hour", min: 0, max: 23, takes: "0-23", unitSeconds: 3600 };
export const DATE: Field = {
  key: "dayOfMonth",
  label: "day-of-month",
  min: 1,
  max: 31,
  takes: "1-31 or L (the last day)",
  unitSeconds: 86_400,
};
export const MONTH: Field = {
  key: "month",
  label: "month",
  min: 1,
  max: 12,
  takes: "1-12 or JAN-DEC",
  names: "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER".split(" "),
};
export const WEEKDAY: Field = {
  key: "dayOfWeek",
  label: "day-of-week",
  min: 0,
  max: 6,
  takes: "0-7 or SUN-SAT, 5L (the last Friday) or 1#3 (the third Monday; #1 to #5)",
  unitSeconds: 86_400,
  names: "SUNDAY MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY".split(" "),
};

const FIELDS = [SECOND, MINUTE, HOUR, DATE, MONTH, WEEKDAY];

/** A wildcard, a value or a range, and then perhaps a step. */
const ITEM = /^(?:[*?]|(\d+|[A-Z]{3})(?:-(\d+|[A-Z]{3}))?)(?:\/(\d+))?$/;

const expansions = boundedCache<number[]>(2000);

/** The values that a field's list items stand for, in order and without repeats. Throws a Mistake. */
export function valuesOf(field: Field, items: string[]): number[] {
  const values = items.flatMap((item) => expansions(`${field.key} ${item}`, () => expandItem(field, item)));
  return [...new Set(values)].sort((a, b) => a - b);
}

/** Adds what cron-parser lacks (full names, ranges that wrap), and keeps out what it should not take (H, any step). */
function expandItem(field: Field, typed: string): number[] {
  const item = typed.toUpperCase().replace(/[A-Z]{4,}/g, (word) => {
    return field.names?.some((name) => name.startsWith(word)) ? word.slice(0, 3) : word;
  });
  const parts = ITEM.exec(item);
  if (!parts || (!field.names && /[A-Z]/.test(item))) throw invalidItem(field, typed);
  const [, from, to, step = "1"] = parts;
  checkStep(field, typed, Number(step));
  try {
    if (from === undefined || to === undefined) return expand(field, item);
    return expandRange(field, from, to).filter((_, index) => index % Number(step) === 0);
  } catch {
    throw invalidItem(field, typed);
  }
}

/** In the order in which the range runs, so that a step carries on across the wrap. */
function expandRange(field: Field, from: string, to: string): number[] {
  const [first = 0] = expand(field, from);
  const [last = 0] = expand(field, to);
  // 0-7 runs from one Sunday to the next.
  const isWholeWeek = first === last && Number(to) === 7 && Number(from) !== 7 && field === WEEKDAY;
  if (first <= last) return expand(field, `${first}-${isWholeWeek ? field.max : last}`);
  return [...expand(field, `${first}-${field.max}`), ...expand(field, `${field.min}-${last}`)];
}

/** One item at a time, because cron-parser refuses lists that overlap and dates that a month lacks. */
function expand(field: Field, item: string): number[] {
  return expansions(`${field.key}=${item}`, () => {
    const text = FIELDS.map((each) => (each === field ? item : "1")).join(" ");
    // The date and the seed keep it from reading the clock and drawing a random number.
    const { fields } = CronExpressionParser.parse(text, { tz: "UTC", currentDate: new Date(0), hashSeed: "unused" });
    return [...new Set(fields[field.key].values.map((value) => Number(value) % (field.max + 1)))];
  });
}

function checkStep(field: Field, item: string, step: number): void {
  const size = field.max - field.min + 1;
  if (step >= 1 && step <= size) return;
  const subject = `${quote(item)} in the ${field.label} field`;
  if (step === 0) throw new Mistake(`${subject} has a step of 0. Use a step from 1 to ${size}.`);
  const seconds = step * (field.unitSeconds ?? Number.NaN);
  throw new Mistake(
    `${subject} has a step larger than the field, which starts over after ${size} values. ` +
      `For a fixed interval, use everySeconds${Number.isSafeInteger(seconds) ? `: ${seconds}` : ""} instead of cron.`,
  );
}

export function invalidItem(field: Field, item: string): Mistake {
  const subject = `${quote(item)} in the ${field.label} field`;
  if (item === "")
    return new Mistake(`The ${field.label} field has a comma with no value beside it. Remove the comma.`);
  if (/^H($|[(/])/i.test(item)) {
    return new Mistake(
      `${subject} asks for a hashed value, which is not supported. Pick a value, and set jitterSeconds.`,
    );
  }
  if (field === DATE && /^(\d+|L)W$/i.test(item)) {
    return new Mistake(
      `${subject} asks for the nearest weekday, which is not supported. Use a date, or a weekday such as 1#1 or 5L.`,
    );
  }
  return new Mistake(`${subject} is not valid. Use ${field.takes}, or *, a list (1,3), a range (1-5) or a step (*/2).`);
}
