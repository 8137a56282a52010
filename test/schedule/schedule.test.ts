import { expect, test } from "vitest";
import { iso, NOW, scheduleOf, ticksAfter } from "./timings.ts";

const DAY = 86_400_000;
const timezone = "America/New_York";

test("an interval counts from registration, to the millisecond", () => {
  expect(ticksAfter(scheduleOf({ everySeconds: 90 }, NOW + 123), 0, 2)).toEqual([
    "2027-01-04T10:01:30.123Z",
    "2027-01-04T10:03:00.123Z",
  ]);
});

test("an interval ticks on startAt and on endAt, and then ends", () => {
  const [startAt, endAt] = [iso(NOW + DAY), iso(NOW + 3 * DAY)];
  expect(ticksAfter(scheduleOf({ everySeconds: 86_400, startAt, endAt }), NOW, 9)).toEqual([
    startAt,
    iso(NOW + 2 * DAY),
    endAt,
  ]);
});

test.each([[[]], [["* 3 * * *"]]])("a one-shot has one tick, however far off (excluding %j)", (exclude) => {
  const at = "2100-06-01T12:00:00.250Z";
  const schedule = scheduleOf({ at, timezone, exclude });
  expect(ticksAfter(schedule, NOW, 9)).toEqual([at]);
  expect(schedule.count(-Infinity, Infinity)).toBe(1);
  expect(schedule.latest(Date.parse(at), Infinity, 9)).toEqual([]);
});

test.each([{ cron: "* * * * * *" }, { everySeconds: 1 }])("ten years of %j are counted exactly", (kind) => {
  const schedule = scheduleOf({ ...kind, timezone, exclude: ["* 12-17 * * *"] });
  expect(schedule.count(NOW, NOW + 3650 * DAY)).toBe(3650 * 18 * 3600);
});

test("the next tick is found behind 500 excluded dates", () => {
  const exclude = Array.from({ length: 500 }, (_, days) => iso(NOW + days * DAY).slice(0, 10));
  expect(ticksAfter(scheduleOf({ cron: "* * * * * *", timezone, exclude }), NOW, 1)).toEqual([
    "2028-05-18T04:00:00.000Z",
  ]);
});

test("the rarest day is found across the 40 years around 2100", () => {
  expect(ticksAfter(scheduleOf({ cron: "0 0 * 2 1#5" }), NOW, 3).map((tick) => tick.slice(0, 10))).toEqual([
    "2044-02-29",
    "2072-02-29",
    "2112-02-29",
  ]);
});

test("five fields exclude whole minutes, and six only their seconds", () => {
  const left = (exclusion) => scheduleOf({ cron: "* * * * * *", exclude: [exclusion] }).count(NOW - 1, NOW + 119_000);
  expect([left("0 10 * * *"), left("0 0 10 * * *")]).toEqual([60, 119]);
});

test("an excluded date is a day in the schedule's zone, and may carry a comment", () => {
  const schedule = scheduleOf({ everySeconds: 60, timezone, exclude: ["2027\u201312\u201325 # Christmas"] });
  const edges = ["25T04:59:59.999", "25T05:00:00.000", "26T04:59:59.999", "26T05:00:00.000"];
  expect(edges.map((time) => schedule.allows(Date.parse(`2027-12-${time}Z`)))).toEqual([true, false, false, true]);
});

test("a tick that a clock change moves into an exclusion does not occur", () => {
  const schedule = scheduleOf({ cron: "30 2 * * *", timezone, exclude: ["* 3 * * *"] });
  expect(ticksAfter(schedule, Date.parse("2027-03-14T00:00Z"), 1)).toEqual(["2027-03-15T06:30:00.000Z"]);
});
