import { compileSchedule } from "../../src/schedule/schedule.ts";
import { checkTiming } from "../../src/schedule/timing.ts";

export const NOW = Date.parse("2027-01-04T10:00:00.000Z");

export const iso = (instant) => new Date(instant).toISOString();

export function accepted(input) {
  const result = checkTiming(input, NOW);
  if (!result.ok) throw new Error(result.problem.detail);
  return result.value;
}

export function refused(input) {
  const result = checkTiming(input, NOW);
  if (result.ok) throw new Error(`Accepted: ${JSON.stringify(input)}`);
  return result.problem.errors[0];
}

export function scheduleOf(input, anchor = NOW) {
  return compileSchedule(accepted(input), anchor);
}

/** Up to `count` ticks, as ISO text. */
export function ticksAfter(schedule, after, count) {
  const ticks = [];
  for (let tick = schedule.next(after); tick !== null && ticks.length < count; tick = schedule.next(tick)) {
    ticks.push(iso(tick));
  }
  return ticks;
}
