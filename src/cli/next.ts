import { unwrap } from "../client/errors.ts";
import type { Preview } from "../contract/api.ts";
import type { Timing } from "../contract/definition.ts";
import { parse } from "../contract/parse.ts";
import { BODIES } from "../contract/schemas/requests.ts";
import { compileSchedule } from "../schedule/schedule.ts";
import { clockChangeNote, summarize } from "../schedule/summary.ts";
import { checkTiming } from "../schedule/timing.ts";
import type { Session } from "./session.ts";
import { say } from "./terminal/output.ts";
import { type Cell, sayTable } from "./terminal/table.ts";
import { localTime, localZone, relative } from "./terminal/time.ts";

export function next(session: Session, request: Record<string, unknown>): void {
  const { after, count = 5, ...fields } = unwrap(parse(BODIES.preview, request));
  const from = after === undefined ? Date.now() : Date.parse(after);
  session.answer(previewOf(unwrap(checkTiming(fields as Partial<Timing>, from)), from, count), sayPreview);
}

function previewOf(timing: Timing, from: number, count: number): Preview {
  const schedule = compileSchedule(timing, from);
  const ticks: string[] = [];
  for (let tick = schedule.next(from); tick !== null && ticks.length < count; tick = schedule.next(tick)) {
    ticks.push(new Date(tick).toISOString());
  }
  const notes = ticks.flatMap((at) => {
    const note = clockChangeNote(timing, Date.parse(at));
    return note ? { at, note } : [];
  });
  return { summary: summarize(timing), timezone: timing.timezone, next: ticks, notes };
}

function sayPreview({ summary, timezone, next: ticks, notes }: Preview): void {
  say(`${summary}\n`);
  if (ticks.length === 0) return say("No ticks are left.");
  const zones = [...new Set([timezone, localZone()])];
  const rows = ticks.map((tick): Cell[] => [
    ...zones.map(
      (timeZone) =>
        `${new Date(tick).toLocaleString("en", { weekday: "short", timeZone })} ${localTime(tick, timeZone)}`,
    ),
    relative(tick),
    { text: notes.find(({ at }) => at === tick)?.note ?? "", color: "yellow" },
  ]);
  sayTable([zones.map((text) => ({ text, color: "dim" })), ...rows]);
}
