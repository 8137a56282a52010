import cronstrue from "cronstrue";
import { DAY_SECONDS } from "./calendar.ts";
import type { Expression } from "./expression.ts";
import { DATE, type Field, HOUR, MINUTE, MONTH, SECOND, WEEKDAY } from "./field.ts";

/** Up to this many times of day are listed one by one. */
const LISTED_TIMES = 6;

/**
 * cronstrue describes text, not meaning: to it a step of 35 is "every 35 minutes". So it gets the expanded fields,
 * written anew, and each part of the expression on its own.
 */
export function describeExpression(expression: Expression): string {
  const month = describeDayFields(`* ${fieldText(MONTH, expression.months)} *`);
  const times = describeTimes(expression);
  // "At 08:30" alone could be taken for a single tick.
  const days = describeDays(expression) || (/^At \d\d:/.test(times) ? "every day" : "");
  return [times, days, month].filter(Boolean).join(", ");
}

/** 09:30, or 09:30:15 if the seconds matter. */
export function timeOfDay(wallTime: number): string {
  return new Date(wallTime).toISOString().slice(11, 19).replace(/:00$/, "");
}

export function dateOf(wallTime: number): string {
  return new Date(wallTime).toISOString().slice(0, 10);
}

/** 5400 is "1 hour and 30 minutes". */
export function describeDuration(seconds: number): string {
  const amounts = {
    day: Math.floor(seconds / DAY_SECONDS),
    hour: Math.floor(seconds / 3600) % 24,
    minute: Math.floor(seconds / 60) % 60,
    second: seconds % 60,
  };
  return listed(Object.entries(amounts).flatMap(([unit, amount]) => (amount > 0 ? counted(amount, unit) : [])));
}

export function counted(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

function listed(items: string[]): string {
  return items.length > 1 ? `${items.slice(0, -1).join(", ")} and ${items.at(-1)}` : items.join();
}

function describeTimes({ hours, minutes, seconds: given }: Expression): string {
  const seconds = given ?? [0];
  if (hours.length * minutes.length * seconds.length <= LISTED_TIMES) {
    const times = hours.flatMap((hour) =>
      minutes.flatMap((minute) => seconds.map((second) => timeOfDay(Date.UTC(1970, 0, 1, hour, minute, second)))),
    );
    return `At ${listed(times)}`;
  }
  const withinHour = `${fieldText(SECOND, seconds)} ${fieldText(MINUTE, minutes)}`;
  const hourText = fieldText(HOUR, hours);
  if (hourText === "*" || withinHour === "0 0") return describe(`${withinHour} ${hourText} * * *`);
  // cronstrue would say "at 09:00" for the whole of that hour.
  const stretches = runsOf(HOUR, hours).map(([first, last]) => `${twoDigits(first)}:00 and ${twoDigits(last)}:59`);
  const during = hourText.includes("/")
    ? describe(`0 * ${hourText} * * *`).replace("Every minute, ", "")
    : `between ${stretches.join(", and between ")}`;
  return `${describe(`${withinHour} * * * *`)}, ${during}`;
}

function describeDays({ dates, lastDate, weekdays, nthWeekdays }: Expression): string {
  if (dates.length === DATE.max || weekdays.length === 7) return "";
  const nths = new Set(nthWeekdays.map(({ weekday, nth }) => `${weekday}${nth === "last" ? "L" : `#${nth}`}`));
  const parts = [
    dates.length > 0 && `${fieldText(DATE, dates)} * *`,
    lastDate && "L * *",
    weekdays.length > 0 && `* * ${fieldText(WEEKDAY, weekdays)}`,
    ...[...nths].map((nth) => `* * ${nth}`),
  ].flatMap((fields) => (fields ? describeDayFields(fields) : []));
  return parts.length === 1 ? parts.join() : parts.map((part) => part.replace(/^only /, "")).join(" or ");
}

function describeDayFields(fields: string): string {
  return describe(`* * ${fields}`).replace(/^Every minute(, )?/, "");
}

function describe(cron: string): string {
  return cronstrue.toString(cron, { use24HourTimeFormat: true });
}

/** The plainest cron text for a field's values. */
function fieldText(field: Field, values: number[]): string {
  const size = field.max - field.min + 1;
  if (values.length === size) return "*";
  const [first = 0, second = 0] = values;
  const step = second - first;
  if (step > 1 && values.every((value, index) => value === first + index * step)) {
    if (first === 0 && step * values.length === size) return `*/${step}`;
    if (values.length > LISTED_TIMES) return `${first}-${values.at(-1)}/${step}`;
  }
  const items = runsOf(field, values).flatMap(([from, to]) => {
    if (from === to) return from;
    return to === from + 1 || (from === field.max && to === field.min) ? [from, to] : `${from}-${to}`;
  });
  return items.join();
}

/** The stretches of consecutive values. Hours, weekdays and months run on from their last value to their first. */
function runsOf(field: Field, values: number[]): [number, number][] {
  const starts = values.filter((value) => !values.includes(value - 1));
  const ends = values.filter((value) => !values.includes(value + 1));
  const wraps = [HOUR, WEEKDAY, MONTH].includes(field) && starts[0] === field.min && ends.at(-1) === field.max;
  if (!wraps) return starts.map((start, index) => [start, ends[index] ?? start]);
  return starts.slice(1).map((start, index, all) => [start, ends[index === all.length - 1 ? 0 : index + 1] ?? start]);
}

function twoDigits(value: number): string {
  return String(value).padStart(2, "0");
}
