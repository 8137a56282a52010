import type { Preview } from "../../contract/api.ts";
import type { Timing } from "../../contract/definition.ts";
import { ok } from "../../contract/problems.ts";
import { iso } from "../../core/time.ts";
import { compileSchedule } from "../../schedule/schedule.ts";
import { clockChangeNote, summarize } from "../../schedule/summary.ts";
import { checkTiming } from "../../schedule/timing.ts";
import type { Handlers } from "../context.ts";

export const serviceHandlers: Handlers<"health" | "openapi" | "preview"> = {
  health: ({ settings }) => ok({ status: "ok", channel: settings.channel }),

  // Loaded on demand, so that its schemas add nothing to the start of every isolate.
  openapi: async () => ok((await import("../openapi.ts")).openApiDocument()),

  preview({ body: { after, count = 5, ...fields }, now }) {
    const from = after === undefined ? now() : Date.parse(after);
    const timing = checkTiming(fields as Partial<Timing>, from);
    if (!timing.ok) return timing;
    const schedule = compileSchedule(timing.value, from);
    const preview: Preview = { summary: summarize(timing.value), timezone: timing.value.timezone, next: [], notes: [] };
    for (let tick = schedule.next(from); tick !== null; tick = schedule.next(tick)) {
      const note = clockChangeNote(timing.value, tick);
      if (note) preview.notes.push({ at: iso(tick), note });
      if (preview.next.push(iso(tick)) === count) break;
    }
    return ok(preview);
  },
};
