import type { DstRule } from "../contract/definition.ts";
import { calendarDay, DAY_MS, DAY_SECONDS, dayOf, modulo } from "./calendar.ts";
import { DayTimes } from "./day-times.ts";
import type { Exclusions } from "./exclusions.ts";
import { type Expression, matchesDay } from "./expression.ts";
import { type Clock, clockAt } from "./zone.ts";

/** Consecutive ticks, at least one, that can be counted and indexed without being listed. */
export interface Batch {
  size: number;
  at(index: number): number;
}

/** 1 is oldest first and -1 newest first. */
export type Direction = 1 | -1;

/** The ticks from one instant to another, both included. */
export type Walk = (from: number, to: number, direction: Direction) => Iterable<Batch>;

/** Where ticks would fall if nothing were excluded. */
export interface Pattern {
  /** Milliseconds past the second, the same for every tick. */
  phase: number;
  /** False spares a local day the zone look-ups. */
  mayTickOn(day: number): boolean;
  /** The local times of the ticks within a span. What it holds outside the span does not count. */
  timesIn(span: Span): DayTimes | null;
}

/** A stretch in which the local day and the clock stay the same, from `from` until before `until`. */
interface Span extends Clock {
  from: number;
  day: number;
}

export function cronPattern(expression: Expression, dst: DstRule): Pattern {
  const mayTickOn = (day: number): boolean => matchesDay(expression, calendarDay(day));
  const timesOn = (day: number): DayTimes | null => (mayTickOn(day) ? DayTimes.firing(expression) : null);
  return {
    phase: 0,
    mayTickOn,
    timesIn({ from, day, offset, moved }) {
      if (moved === 0 || followsWallClock(expression, dst)) return timesOn(day);
      if (moved < 0) return null;
      // The skipped times fire when the old clock would have shown them.
      const skipped = timesOn(dayOf(from + offset - moved));
      return skipped ? (timesOn(day) ?? DayTimes.covering([])).withDelayed(skipped, moved / 1000) : timesOn(day);
    },
  };
}

/** An expression for every hour keeps its cadence through a clock change, whatever `dst` says. */
export function followsWallClock(expression: Expression, dst: DstRule): boolean {
  return dst === "wall-clock" || expression.hours.length === 24;
}

export function intervalPattern(origin: number, everySeconds: number): Pattern {
  return {
    phase: modulo(origin, 1000),
    mayTickOn: () => true,
    timesIn({ day, offset }) {
      const first = modulo(Math.floor((origin + offset) / 1000) - day * DAY_SECONDS, everySeconds);
      return first < DAY_SECONDS ? DayTimes.stepping(first, everySeconds) : null;
    },
  };
}

/** An interval with no exclusions never meets the calendar: its ticks are one batch. */
export function walkEvenly(origin: number, everyMs: number): Walk {
  return (from, to) => {
    const first = from + modulo(origin - from, everyMs);
    return first > to ? [] : [{ size: Math.floor((to - first) / everyMs) + 1, at: (index) => first + index * everyMs }];
  };
}

/** Walks day by day, so that the cost does not depend on how many ticks a day has. */
export function walkCalendar(pattern: Pattern, exclusions: Exclusions, timezone: string): Walk {
  return function* (from, to, direction) {
    for (const day of daysToVisit(pattern, dayOf(from), dayOf(to), direction)) {
      const spans = spansOf(Math.max(from, day * DAY_MS), Math.min(to + 1, (day + 1) * DAY_MS), timezone);
      for (const span of direction === 1 ? spans : spans.reverse()) {
        const excluded = exclusions(span.day);
        const times = excluded.size === DAY_SECONDS ? null : pattern.timesIn(span)?.without(excluded);
        const batch = times && batchOf(times, span, pattern.phase);
        if (batch?.size) yield batch;
      }
    }
  };
}

/** The UTC days that can hold a tick: in any zone, those within a day of a local day that has one. */
function* daysToVisit(pattern: Pattern, first: number, last: number, direction: Direction): Iterable<number> {
  const start = direction === 1 ? first : last;
  let sinceTick = Infinity;
  for (let step = -2; step <= last - first; step++) {
    const day = start + step * direction;
    sinceTick = pattern.mayTickOn(day + direction) ? 0 : sinceTick + 1;
    if (step >= 0 && sinceTick <= 2) yield day;
  }
}

function spansOf(start: number, end: number, timezone: string): Span[] {
  const spans: Span[] = [];
  for (let from = start; from < end; ) {
    const { offset, moved, until: clockEnds } = clockAt(from, timezone);
    const midnightAt = (offset: number): number => (dayOf(from + offset) + 1) * DAY_MS - offset;
    // Skipped times belong to the day on the old clock, so its midnight ends a span too.
    const until = Math.min(end, clockEnds, midnightAt(offset), midnightAt(offset - moved));
    spans.push({ from, until, offset, moved, day: dayOf(from + offset) });
    from = until;
  }
  return spans;
}

function batchOf(times: DayTimes, { from, until, day, offset }: Span, phase: number): Batch {
  const origin = day * DAY_MS - offset + phase;
  const earlier = times.countBefore(Math.max(0, Math.ceil((from - origin) / 1000)));
  const size = times.countBefore(Math.max(0, Math.ceil((until - origin) / 1000))) - earlier;
  return { size, at: (index) => origin + times.at(earlier + index) * 1000 };
}
