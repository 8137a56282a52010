import type { Timing } from "../contract/definition.ts";
import { LIMITS } from "../contract/limits.ts";
import { ok, type Refusal, type Result, refuseField } from "../contract/problems.ts";
import { calendarDay, DAY_SECONDS } from "./calendar.ts";
import { parseExclusion } from "./exclusions.ts";
import { type Expression, matchesDay, parseExpression } from "./expression.ts";
import { splitPrefix } from "./expression-text.ts";
import { Mistake, quote } from "./mistake.ts";
import { compileSchedule } from "./schedule.ts";
import { properZoneName, sameZone } from "./zone-name.ts";

const KINDS = ["cron", "everySeconds", "at"] as const;

/** Dates and weekdays line up again after 28 years, so twice that shows every gap between two days. */
const GAP_SEARCH_DAYS = 2 * 28 * 365.25;

/**
 * Fills in a timing's defaults and checks its meaning. Its fields must have the right types, with times in ISO UTC.
 * Ticks that all lie in the past are no reason to refuse, so what passed once can be sent back.
 * @example checkTiming({ cron: "0 9 * * MON-FRI", timezone: "europe/paris" }, now)
 */
export function checkTiming(input: { [Field in keyof Timing]?: Timing[Field] | null }, now: number): Result<Timing> {
  const timing: Timing = {
    cron: input.cron?.trim() ?? null,
    everySeconds: input.everySeconds ?? null,
    at: input.at ?? null,
    timezone: "UTC",
    dst: input.dst ?? "once",
    startAt: input.startAt ?? null,
    endAt: input.endAt ?? null,
    exclude: input.exclude?.map((entry) => entry.trim()) ?? [],
  };
  const refusal = checkKind(timing);
  if (refusal) return refusal;
  const zone = chooseZone(timing.cron, input.timezone ?? null);
  if (!zone.ok) return zone;
  timing.timezone = zone.value;
  return checkExclusions(timing) ?? checkBounds(timing) ?? checkFires(timing, now) ?? ok(timing);
}

/**
 * The zone that a `CRON_TZ=` or `TZ=` prefix names, as it is written there.
 * @example zonePrefixOf("CRON_TZ=Asia/Tokyo 0 9 * * *") // "Asia/Tokyo"
 */
export function zonePrefixOf(cron: string): string | null {
  return cron.length > LIMITS.expressionLength ? null : splitPrefix(cron).zone;
}

/**
 * The least time between two consecutive ticks, ignoring clock changes, bounds and exclusions. Infinity for `at`.
 * @example shortestGapMs({ ...timing, cron: "0 1,23 * * *" }) // two hours
 */
export function shortestGapMs({ cron, everySeconds }: Timing): number {
  if (cron === null) return (everySeconds ?? Infinity) * 1000;
  const expression = parseExpression(cron);
  const units: [number[], number][] = [
    [expression.seconds ?? [0], 1],
    [expression.minutes, 60],
    [expression.hours, 3600],
    [[0, shortestGapDays(expression)], DAY_SECONDS],
  ];
  let shortest = Infinity;
  // When a field moves on, the smaller ones go from their last values back to their first.
  let rewind = 0;
  for (const [values, seconds] of units) {
    const steps = values.slice(1).map((value, index) => value - (values[index] ?? 0));
    shortest = Math.min(shortest, Math.min(...steps) * seconds - rewind);
    rewind += (Math.max(...values) - Math.min(...values)) * seconds;
  }
  return shortest * 1000;
}

function shortestGapDays(expression: Expression): number {
  let shortest = Infinity;
  for (let day = 0, previous = -Infinity; day < GAP_SEARCH_DAYS && shortest > 1; day++) {
    if (!matchesDay(expression, calendarDay(day))) continue;
    shortest = Math.min(shortest, day - previous);
    previous = day;
  }
  return shortest;
}

function checkKind(timing: Timing): Refusal | null {
  const { cron, everySeconds } = timing;
  const [kind, other] = KINDS.filter((name) => timing[name] !== null);
  if (!kind) return refuseField("cron", 'A schedule is missing. Set cron (such as "0 9 * * *"), everySeconds or at.');
  if (other) return refuseField(other, `Both ${kind} and ${other} are set. Keep one of cron, everySeconds and at.`);
  if (everySeconds !== null && !(Number.isInteger(everySeconds) && everySeconds >= 1)) {
    return refuseField("everySeconds", `${everySeconds} is not an interval. Use a whole number of seconds, 1 or more.`);
  }
  const parsed = attempt("cron", () => cron !== null && parseExpression(cron));
  return parsed.ok ? null : parsed;
}

function chooseZone(cron: string | null, timezone: string | null): Result<string> {
  if (timezone === null) return attempt("cron", () => properZoneName(zonePrefixOf(cron ?? "") ?? "UTC"));
  const zone = attempt("timezone", () => properZoneName(timezone));
  if (!zone.ok || cron === null) return zone;
  const prefix = attempt("cron", () => checkPrefix(cron, zone.value));
  return prefix.ok ? zone : prefix;
}

function checkPrefix(expression: string, timezone: string): void {
  const prefix = zonePrefixOf(expression);
  if (prefix === null || sameZone(properZoneName(prefix), timezone)) return;
  throw new Mistake(
    `The prefix names the zone ${quote(prefix)}, but timezone is ${quote(timezone)}. Remove the prefix, or make them agree.`,
  );
}

function checkExclusions({ exclude, timezone }: Timing): Refusal | null {
  let expressions = 0;
  for (const [index, entry] of exclude.entries()) {
    const checked = attempt(`exclude.${index}`, () => {
      if (typeof parseExclusion(entry) !== "number" && ++expressions > LIMITS.excludedExpressions) {
        throw new Mistake(
          `At most ${LIMITS.excludedExpressions} exclusions may be cron expressions. Join them with lists, or use dates.`,
        );
      }
      checkPrefix(entry, timezone);
    });
    if (!checked.ok) return checked;
  }
  return null;
}

function checkBounds({ startAt, endAt }: Timing): Refusal | null {
  if (startAt === null || endAt === null || Date.parse(startAt) <= Date.parse(endAt)) return null;
  return refuseField("endAt", `${endAt} is before startAt, ${startAt}. Move endAt later, or swap the two.`);
}

/** Adds one restriction at a time, so that the refusal names the one that leaves no tick. */
function checkFires(timing: Timing, now: number): Refusal | null {
  const { cron, at, startAt, endAt, exclude } = timing;
  const hasTick = (changes: Partial<Timing>): boolean => {
    const changed = { ...timing, ...changes };
    const origin = changed.at ?? changed.startAt;
    // With no start, a repeating schedule has had ticks before any end.
    if (origin === null) changed.endAt = null;
    return compileSchedule(changed, now).next(origin === null ? now : Date.parse(origin) - 1) !== null;
  };
  // In UTC, so that a tick which only a clock change would let through does not count.
  const unbounded = { timezone: "UTC", startAt: null, endAt: null };

  if (cron !== null && !hasTick({ ...unbounded, exclude: [] })) {
    return refuseField(
      "cron",
      `${quote(cron)} never fires: none of its months has that day. For a month's last day, use L.`,
    );
  }
  if (!hasTick({ exclude: [] })) {
    const bounds = [startAt && `startAt ${startAt}`, endAt && `endAt ${endAt}`].filter(Boolean).join(" and ");
    if (at !== null)
      return refuseField("at", `${at} is ruled out by ${bounds}, so it never fires. Move or remove the bounds.`);
    if (bounds)
      return refuseField(endAt ? "endAt" : "startAt", `With ${bounds}, the schedule never fires. Widen the bounds.`);
    return refuseField(
      "dst",
      `The schedule never fires: clock changes skip all its times. Set dst to "once", or pick another time.`,
    );
  }
  if (exclude.length === 0) return null;
  // With no startAt, an interval's ticks depend on when it was registered, which may have been long before now.
  const survives =
    timing.everySeconds !== null && startAt === null
      ? hasTick({ ...unbounded, everySeconds: 1 })
      : (cron === null || hasTick(unbounded)) && hasTick({});
  return survives
    ? null
    : refuseField("exclude", "Every tick is excluded, so the schedule never fires. Remove or narrow an exclusion.");
}

function attempt<Value>(field: string, read: () => Value): Result<Value> {
  try {
    return ok(read());
  } catch (error) {
    if (error instanceof Mistake) return refuseField(field, error.message);
    throw error;
  }
}
