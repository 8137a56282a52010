import { boundedCache } from "./cache.ts";
import { calendarDay, DAY_SECONDS, dayOf } from "./calendar.ts";
import { DayTimes } from "./day-times.ts";
import { type Expression, matchesDay, parseExpression } from "./expression.ts";
import { plainText } from "./expression-text.ts";
import { Mistake, quote } from "./mistake.ts";

/** The times that are excluded on a local day. */
export type Exclusions = (day: number) => DayTimes;

const compiled = boundedCache<Exclusions>(100);

export function compileExclusions(texts: string[]): Exclusions {
  return compiled(texts.join("\0"), () => {
    const entries = texts.map(parseExclusion);
    const days = new Set(entries.filter((entry) => typeof entry === "number"));
    const expressions = entries.filter((entry) => typeof entry !== "number");
    return (day) => {
      if (days.has(day)) return DayTimes.stepping(0, 1);
      const date = calendarDay(day);
      return DayTimes.covering(expressions.filter((expression) => matchesDay(expression, date)));
    };
  });
}

export function excludesAllDay(excluded: DayTimes): boolean {
  return excluded.size === DAY_SECONDS;
}

/** A local day or an expression. Throws a Mistake. */
export function parseExclusion(text: string): number | Expression {
  const date = plainText(text);
  if (!/^\d+[-/.]\d+[-/.]\d|^\d+[-/.]?\d+$/.test(date) || date.split(/\s+/).length >= 5) return parseExpression(text);
  const midnight = new Date(`${date}T00:00:00Z`);
  // Date reads 30 February as 2 March.
  if (midnight.toJSON()?.slice(0, 10) === date) return dayOf(midnight.getTime());
  throw new Mistake(
    `${quote(text)} is not a date on the calendar, written as year-month-day. ` +
      'Write one day as "2027-12-25". For several days or part of one, use an expression such as "* * 24-26 12 *".',
  );
}
