import type * as z from "zod";
import { compileSchedule } from "../schedule/schedule.ts";
import { clockChangeNote, summarize } from "../schedule/summary.ts";
import { checkTiming } from "../schedule/timing.ts";
import type { Preview } from "./api.ts";
import { ok, type Result } from "./problems.ts";
import type { BODIES } from "./schemas/requests.ts";

/** A schedule in words and its next ticks, from the code that fires them. */
export function preview(
  { after, count = 5, ...fields }: z.output<typeof BODIES.preview>,
  now: number,
): Result<Preview> {
  const from = after === undefined ? now : Date.parse(after);
  const checked = checkTiming(fields, from);
  if (!checked.ok) return checked;
  const timing = checked.value;
  const schedule = compileSchedule(timing, from);
  const found: Preview = { summary: summarize(timing), timezone: timing.timezone, next: [], notes: [] };
  for (let tick = schedule.next(from); tick !== null; tick = schedule.next(tick)) {
    const at = new Date(tick).toISOString();
    const note = clockChangeNote(timing, tick);
    if (note) found.notes.push({ at, note });
    if (found.next.push(at) === count) break;
  }
  return ok(found);
}
