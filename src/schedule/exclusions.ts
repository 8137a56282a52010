import { boundedCache } from "./cache.ts";
import { calendarDay, dayOf } from "./calendar.ts";
import { coverOf, DayTimes } from "./day-times.ts";
import { type Expression, matchesDay, parseExpression } from "./expression.ts";
import { splitPrefix } from "./expression-text.ts";
import { Mistake, quote } from "./mistake.ts";

/** The times that are excluded on a local day. */
export type Exclusions = (day: number) => DayTimes;

const compiled = boundedCache<Exclusions>(100);

export function compileExclusions(texts: string[]): Exclusions {
  return compiled(texts.join("\0"), () => {
    const entries = texts.map(parseExclusion);
    const days = new Set(entries.filter((entry) => typeof entry === "number"));
    const coveredOn = coverage(entries.filter((entry) => typeof entry !== "number"));
    return (day) => (days.has(day) ? DayTimes.stepping(0, 1) : coveredOn(day));
  });
}

/** A search may ask about 40 years of days, so a day must not cost a look at every expression. */
function coverage(expressions: Expression[]): Exclusions {
  const groups = [...Map.groupBy(expressions, ({ dayText }) => dayText).values()].map((members) => ({
    days: members[0] as Expression,
    cover: coverOf(members),
  }));
  const byMonth = boundedCache<typeof groups>(12);
  return (day) => {
    const date = calendarDay(day);
    const inMonth = byMonth(date.month, () => groups.filter(({ days }) => days.months.includes(date.month)));
    return DayTimes.covering(inMonth.filter(({ days }) => matchesDay(days, date)).map(({ cover }) => cover));
  };
}

/** A local day or an expression. Throws a Mistake. */
export function parseExclusion(text: string): number | Expression {
  const { body } = splitPrefix(text);
  if (/[*@]/.test(body) || body.split(" ").length >= 5) return parseExpression(text);
  const midnight = new Date(`${body}T00:00:00.000Z`);
  // Date reads 30 February as 2 March.
  if (midnight.toJSON() === `${body}T00:00:00.000Z`) return dayOf(midnight.getTime());
  throw new Mistake(
    `${quote(text)} is neither a date on the calendar nor a cron expression. ` +
      'Write one day as "2027-12-25", several as "* * 24-26 12 *", or part of each day as "* 22-6 * * *".',
  );
}
