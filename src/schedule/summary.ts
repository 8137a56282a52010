import type { Timing } from "../contract/definition.ts";
import { DAY_MS } from "./calendar.ts";
import { parseExpression } from "./expression.ts";
import { compileSchedule, type Schedule } from "./schedule.ts";
import { followsWallClock } from "./walk.ts";
import { counted, dateOf, describeDuration, describeExpression, timeOfDay } from "./wording.ts";
import { clockAt, wallTime } from "./zone.ts";

/**
 * A timing in words.
 * @example summarize(timing) // "At 08:00, Monday through Friday (Europe/Paris)"
 */
export function summarize(timing: Timing): string {
  const zone = timing.timezone === "UTC" ? "" : ` (${timing.timezone})`;
  if (timing.at !== null) {
    const wall = wallTime(Date.parse(timing.at), timing.timezone);
    // Its author may have written it with any offset, so UTC is named too.
    return `Once, on ${dateOf(wall)} at ${timeOfDay(wall)}${zone || " UTC"}`;
  }
  const ticks =
    timing.cron === null
      ? `Every ${describeDuration(timing.everySeconds ?? 0).replace(/^1 /, "")}`
      : describeExpression(parseExpression(timing.cron));
  return `${ticks}${zone}${timing.exclude.length > 0 ? `, with ${counted(timing.exclude.length, "exclusion")}` : ""}`;
}

/**
 * A sentence if a clock change moved a tick, repeats its local time, or skipped the tick before it. Otherwise null.
 * @example clockChangeNote(timing, tick) // "The clocks skip 02:30 on 2027-03-14, so that tick fires at 03:30."
 */
export function clockChangeNote(timing: Timing, tick: number): string | null {
  if (timing.cron === null) return repeatNote(timing, tick, false);
  return followsWallClock(parseExpression(timing.cron), timing.dst)
    ? (repeatNote(timing, tick, false) ?? skipNote(timing, tick))
    : (repeatNote(timing, tick, true) ?? moveNote(timing, tick));
}

function repeatNote({ timezone }: Timing, tick: number, firesOnce: boolean): string | null {
  const { offset, moved, until } = clockAt(tick, timezone);
  const isFirstPass = Number.isFinite(until) && until - tick <= -clockAt(until, timezone).moved;
  if (moved >= 0 && !isFirstPass) return null;
  const pass =
    moved < 0 ? "This is the second time." : `This is the first time${firesOnce ? ", and only it fires" : ""}.`;
  return `The clocks go back, so ${localTime(tick + offset)} comes twice. ${pass}`;
}

function moveNote(timing: Timing, tick: number): string | null {
  const { offset, moved } = clockAt(tick, timing.timezone);
  const skipped = tick + offset - moved;
  if (moved <= 0 || onPaper({ ...timing, exclude: [] }).count(skipped - 1, skipped) === 0) return null;
  return `The clocks skip ${localTime(skipped)}, so that tick fires at ${timeOfDay(tick + offset)}.`;
}

function skipNote(timing: Timing, tick: number): string | null {
  const { timezone, startAt } = timing;
  if (timezone === "UTC") return null;
  const [previous] = onPaper(timing).latest(0, wallTime(tick, timezone) - 1, 1);
  if (previous === undefined) return null;
  const onOldClock = previous - clockAt(previous - DAY_MS, timezone).offset;
  if (clockAt(onOldClock, timezone).moved <= 0 || (startAt !== null && onOldClock < Date.parse(startAt))) return null;
  return `The clocks skip ${localTime(previous)}, so there is no tick then.`;
}

/** The wall times that an expression names, whether or not a clock ever shows them. */
function onPaper(timing: Timing): Schedule {
  return compileSchedule({ ...timing, timezone: "UTC", startAt: null, endAt: null }, 0);
}

function localTime(wall: number): string {
  return `${timeOfDay(wall)} on ${dateOf(wall)}`;
}
