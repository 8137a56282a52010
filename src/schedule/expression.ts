import { boundedCache } from "./cache.ts";
import type { CalendarDay } from "./calendar.ts";
import { splitFields } from "./expression-text.ts";
import { DATE, HOUR, invalidItem, MINUTE, MONTH, SECOND, valuesOf, WEEKDAY } from "./field.ts";

/** A weekday's place in its month: `1#3` or `5L`. */
export interface NthWeekday {
  weekday: number;
  nth: number | "last";
}

/** A cron expression with its fields expanded, each in ascending order. */
export interface Expression {
  /** Null when there are five fields. */
  seconds: number[] | null;
  minutes: number[];
  hours: number[];
  months: number[];
  /** The days that match are those of all four together. A day field that is `*` beside a restricted one adds none. */
  dates: number[];
  lastDate: boolean;
  weekdays: number[];
  nthWeekdays: NthWeekday[];
  /** The time fields and the date fields as written, for use as keys. */
  timeText: string;
  dayText: string;
}

const expressions = boundedCache<Expression>(1000);

/** Throws a Mistake. Ignores a zone prefix. */
export function parseExpression(text: string): Expression {
  return expressions(text, () => {
    const fields = splitFields(text);
    const [minute = [], hour = [], date = [], month = [], weekday = []] = fields.slice(-5).map(itemsOf);
    const isLast = (item: string): boolean => item.toUpperCase() === "L";
    const isNth = (item: string): boolean => /#|.L$/i.test(item);
    const plainDates = isWildcard(date) && !isWildcard(weekday) ? [] : date.filter((item) => !isLast(item));
    const plainWeekdays = isWildcard(weekday) ? [] : weekday.filter((item) => !isNth(item));
    return {
      seconds: fields.length === 6 ? valuesOf(SECOND, itemsOf(fields[0] ?? "")) : null,
      minutes: valuesOf(MINUTE, minute),
      hours: valuesOf(HOUR, hour),
      dates: valuesOf(DATE, plainDates),
      lastDate: date.some(isLast),
      months: valuesOf(MONTH, month),
      weekdays: valuesOf(WEEKDAY, plainWeekdays),
      nthWeekdays: weekday.filter(isNth).map(parseNthWeekday),
      timeText: fields.slice(0, -3).join(" "),
      dayText: fields.slice(-3).join(" "),
    };
  });
}

export function matchesDay(expression: Expression, day: CalendarDay): boolean {
  if (!expression.months.includes(day.month)) return false;
  return (
    expression.dates.includes(day.date) ||
    expression.weekdays.includes(day.weekday) ||
    (expression.lastDate && day.daysLeft === 0) ||
    expression.nthWeekdays.some(
      ({ weekday, nth }) =>
        weekday === day.weekday && (nth === "last" ? day.daysLeft < 7 : nth === Math.ceil(day.date / 7)),
    )
  );
}

function itemsOf(field: string): string[] {
  return [...new Set(field.split(","))];
}

function isWildcard(items: string[]): boolean {
  return items.every((item) => item === "*" || item === "?");
}

function parseNthWeekday(item: string): NthWeekday {
  const [, name, nth] = /^(\w+)(?:#([1-5])|L)$/i.exec(item) ?? [];
  const [weekday] = name === undefined ? [] : valuesOf(WEEKDAY, [name]);
  if (weekday === undefined) throw invalidItem(WEEKDAY, item);
  return { weekday, nth: nth === undefined ? "last" : Number(nth) };
}
