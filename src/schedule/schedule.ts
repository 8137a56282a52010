import type { Timing } from "../contract/definition.ts";
import { DAY_MS, dayOf, modulo } from "./calendar.ts";
import { compileExclusions } from "./exclusions.ts";
import { parseExpression } from "./expression.ts";
import {
  type Batch,
  cronPattern,
  type Direction,
  intervalPattern,
  type Walk,
  walkCalendar,
  walkEvenly,
} from "./walk.ts";
import { wallTime } from "./zone.ts";

/** The ticks of a timing. Instants are epoch milliseconds. */
export interface Schedule {
  /** The first tick strictly after an instant, or null when none is left. */
  next(after: number): number | null;
  /** The exact number of ticks in (after, upTo]. */
  count(after: number, upTo: number): number;
  /** The newest `most` ticks in (after, upTo], oldest first. */
  latest(after: number, upTo: number, most: number): number[];
  /** Whether an instant, which need not be a tick, is within `startAt` and `endAt` and not excluded. */
  allows(instant: number): boolean;
}

/** The rarest day that an expression can name, 29 February on a given weekday, comes within 40 years. */
const SEARCH_YEARS = 40;

/** No alarm can be set for a later time. */
const LAST_INSTANT = Date.UTC(2189, 0, 1);

/**
 * Compiles a timing that has passed `checkTiming`. `anchor` is the time of registration: an interval with no `startAt`
 * first ticks one period after it.
 * @example compileSchedule(timing, registeredAt).next(now)
 */
export function compileSchedule(timing: Timing, anchor: number): Schedule {
  const start = timing.startAt === null ? -Infinity : Date.parse(timing.startAt);
  const end = timing.endAt === null ? Infinity : Date.parse(timing.endAt);
  const exclusions = compileExclusions(timing.exclude);
  const { walk, first, last } = ticksOf(timing, anchor);
  const earliest = Math.max(start, first);

  function batches(after: number, upTo: number, direction: Direction): Iterable<Batch> {
    const from = Math.max(Math.floor(after) + 1, earliest);
    const to = Math.min(Math.floor(upTo), end, last);
    return from <= to ? walk(from, to, direction) : [];
  }

  return {
    next(after) {
      const [batch] = batches(after, Math.max(after, earliest) + SEARCH_YEARS * 366 * DAY_MS, 1);
      return batch?.at(0) ?? null;
    },
    count(after, upTo) {
      let total = 0;
      for (const batch of batches(after, upTo, 1)) total += batch.size;
      return total;
    },
    latest(after, upTo, most) {
      const ticks: number[] = [];
      for (const batch of batches(after, upTo, -1)) {
        for (let index = batch.size - 1; index >= 0 && ticks.length < most; index--) ticks.push(batch.at(index));
        if (ticks.length >= most) break;
      }
      return ticks.reverse();
    },
    allows(instant) {
      if (instant < start || instant > end) return false;
      if (timing.exclude.length === 0) return true;
      const wall = wallTime(instant, timing.timezone);
      return !exclusions(dayOf(wall)).has(Math.floor(modulo(wall, DAY_MS) / 1000));
    },
  };
}

/** How to walk a timing's ticks, and the instants between which they lie whatever its bounds. */
function ticksOf(timing: Timing, anchor: number): { walk: Walk; first: number; last: number } {
  const { cron, everySeconds, at, startAt, timezone, exclude } = timing;
  if (cron !== null) {
    const walk = walkCalendar(cronPattern(parseExpression(cron), timing.dst), compileExclusions(exclude), timezone);
    return { walk, first: 0, last: LAST_INSTANT };
  }
  // A one-shot is an interval that ends on its first tick.
  const every = everySeconds ?? 1;
  const origin = at ?? startAt;
  const first = origin === null ? Math.floor(anchor) + every * 1000 : Date.parse(origin);
  const walk =
    exclude.length === 0
      ? walkEvenly(first, every * 1000)
      : walkCalendar(intervalPattern(first, every), compileExclusions(exclude), timezone);
  return { walk, first, last: at === null ? LAST_INSTANT : first };
}
