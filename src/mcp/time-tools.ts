import type { PreviewRequest } from "../contract/api.ts";
import { timingFields } from "../contract/schemas/definition.ts";
import { BODIES } from "../contract/schemas/requests.ts";
import { tool } from "./tool.ts";
import { withoutEmpty } from "./views.ts";

export const TIME_TOOLS = {
  get_time: tool({
    route: "preview",
    description: "Get the current time, in UTC and in a zone. Call it before working out a time such as 'in an hour'.",
    input: { timezone: timingFields.timezone },
    async run({ timezone: given }, { belfry, now }) {
      // Through a preview, so that a zone is read, or refused, as it is for a schedule.
      const { timezone } = await belfry.preview({ cron: "@daily", timezone: given ?? undefined, count: 1 });
      return { timezone, local: localTime(now(), timezone) };
    },
  }),

  preview_schedule: tool({
    route: "preview",
    description:
      "Put a schedule into words and list its next ticks, storing nothing. Give `cron`, `everySeconds` or `at`.",
    input: BODIES.preview.shape,
    async run(request, { belfry }) {
      const { summary, timezone, next, notes } = await belfry.preview(request as PreviewRequest);
      const ticks = next.map((at) => ({ at, local: localTime(Date.parse(at), timezone) }));
      return { summary, next: ticks, ...withoutEmpty({ notes }) };
    },
  }),
};

/** With the weekday and the offset, which a model is apt to get wrong when it works them out. */
function localTime(instant: number, timeZone: string): string {
  const date = { weekday: "short", day: "numeric", month: "short", year: "numeric" } as const;
  const time = { hour: "2-digit", minute: "2-digit", second: "2-digit", timeZoneName: "longOffset" } as const;
  return new Date(instant).toLocaleString("en-GB", { timeZone, ...date, ...time });
}
