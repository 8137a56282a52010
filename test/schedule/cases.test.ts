import { expect, test } from "vitest";
import cases from "./fixtures/schedules.json" with { type: "json" };
import { iso, refused, scheduleOf, ticksAfter } from "./timings.ts";

test.each(cases.filter((each) => !each.refuse))(
  "$kind: $cron in $timezone ($dst) has the expected ticks after $after",
  ({ cron, timezone, dst, after, next }) => {
    const schedule = scheduleOf({ cron, timezone, dst });
    const [from, to] = [Date.parse(after), Date.parse(next.at(-1))];
    expect(ticksAfter(schedule, from, next.length)).toEqual(next);
    expect(schedule.count(from, to)).toBe(next.length);
    expect(schedule.latest(from, to, 100).map(iso)).toEqual(next);
  },
);

test.each(cases.filter((each) => each.refuse))("$kind: $cron in $timezone is refused", ({ kind, cron, timezone }) => {
  expect(refused({ cron, timezone }).field).toBe(kind === "bad-timezone" ? "timezone" : "cron");
});
