import * as fc from "fast-check";
import { expect, test } from "vitest";
import { FIRST_PLAN, offTheHour, planOf, withControls, withCron } from "../../../src/dashboard/editor/plan.ts";
import { compileSchedule } from "../../../src/schedule/schedule.ts";
import { checkTiming } from "../../../src/schedule/timing.ts";

const NOW = Date.parse("2027-01-01T00:00:00Z");

function ticksOf(cron) {
  const schedule = compileSchedule(checkTiming({ cron }, NOW).value, NOW);
  let tick = NOW;
  return Array.from({ length: 70 }, () => (tick = schedule.next(tick)));
}

test.each([
  [{ mode: "interval", every: "1", unit: "minutes" }, "* * * * *"],
  [{ mode: "interval", every: "15", unit: "minutes" }, "*/15 * * * *"],
  [{ mode: "interval", every: "6", unit: "hours", time: "08:07" }, "7 */6 * * *"],
  [{ mode: "daily", time: "00:05" }, "5 0 * * *"],
  [{ mode: "weekly", time: "09:00", weekdays: [1, 2, 3, 4, 5] }, "0 9 * * 1-5"],
  [{ mode: "weekly", time: "18:45", weekdays: [0, 3] }, "45 18 * * 0,3"],
  [{ mode: "monthly", time: "06:30", monthDay: "L" }, "30 6 L * *"],
])("the controls %j and the text %s lead to each other", (controls, cron) => {
  expect(withControls(FIRST_PLAN, controls).cron).toBe(cron);
  expect(withCron(FIRST_PLAN, cron)).toMatchObject(controls);
});

test.each([
  ["7", "minutes"],
  ["90", "minutes"],
  ["5", "hours"],
  ["2", "days"],
])("every %s %s gets no expression, since its step would be uneven", (every, unit) => {
  expect(withControls(FIRST_PLAN, { mode: "interval", every, unit }).cron).toBe("");
});

test("text is read as people write it, and stays as typed", () => {
  const cron = " 00  08 * * Mon-WED,7 ";
  expect(withCron(FIRST_PLAN, cron)).toMatchObject({ mode: "weekly", time: "08:00", weekdays: [0, 1, 2, 3], cron });
});

test.each(["", "0 8 1 * 1", "0 8 * 6 *", "*/7 * * * *", "0 0 8 * * *", "0 24 * * *", "0 8 * * 1#3", "0 8 * * 1-xyz"])(
  "%j is left to the custom mode",
  (cron) => expect(withCron(FIRST_PLAN, cron).mode).toBe("custom"),
);

test("whatever the controls take from an expression, they give back with the same ticks", async () => {
  const fields = fc.tuple(
    fc.constantFrom("*", "*/5", "*/7", "0", "07", "59"),
    fc.constantFrom("*", "*/2", "*/5", "0", "23"),
    fc.constantFrom("*", "*", "1", "31", "L"),
    fc.constant("*"),
    fc.constantFrom("*", "*", "0", "7", "0-7", "5-7", "fri-mon", "sat,sun", "1-5", "sat-sun"),
  );
  await fc.assert(
    fc.property(fields, (parts) => {
      const plan = withCron(FIRST_PLAN, parts.join(" "));
      fc.pre(plan.mode !== "custom");
      expect(ticksOf(withControls(plan, {}).cron)).toEqual(ticksOf(plan.cron));
    }),
    { seed: 1, numRuns: 150 },
  );
});

test("a stored interval stays one, in its largest whole unit", () => {
  const plan = planOf({ cron: null, at: null, everySeconds: 7200 }, "UTC");
  expect(plan).toMatchObject({ mode: "interval", every: "2", unit: "hours", cron: "" });
});

test.each([
  ["0 9 * * MON", "7 9 * * MON"],
  ["@hourly", "7 * * * *"],
  ["30 9 * * *", null],
  ["0,30 * * * *", null],
  ["0 30 9 * * *", null],
])("off the hour, %s is %s", (cron, moved) => expect(offTheHour(cron)).toBe(moved));
