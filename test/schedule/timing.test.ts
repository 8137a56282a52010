import { describe, expect, test } from "vitest";
import { shortestGapMs, zonePrefixOf } from "../../src/schedule/timing.ts";
import { accepted, NOW, refused, scheduleOf, ticksAfter } from "./timings.ts";

const JUNE = "2027-06-01T12:00:00.000Z";
const JULY = "2027-07-01T12:00:00.000Z";
const DAILY = "0 9 * * *";

test("defaults are filled in, and the expression is kept as written", () => {
  const timing = accepted({ cron: " CRON_TZ=asia/tokyo 0  9 * * mon ", timezone: null, exclude: null });
  expect(timing).toEqual({
    cron: "CRON_TZ=asia/tokyo 0  9 * * mon",
    everySeconds: null,
    at: null,
    timezone: "Asia/Tokyo",
    dst: "once",
    startAt: null,
    endAt: null,
    exclude: [],
  });
  expect(accepted(timing)).toEqual(timing);
});

test.each([
  ["0\u00a09\u202f*\t* 1-5\r\n", "0 9 * * 1-5"],
  ["\ufeff0 9 * * MON\u2013FRI\u200b", "0 9 * * 1-5"],
  ["０ ９ ＊ ＊ ＊", DAILY],
  ['"0 9 * * *"', DAILY],
  ["“0 9 * * *”", DAILY],
  ["`0 9 * * *`", DAILY],
  ["'0 9 * * *' # Bob's report", DAILY],
  ["0 9 * * MON-FRI # 9 on weekdays", "0 9 * * 1-5"],
  ["0, 30 9 * * Mon , Tues, thurs", "0,30 9 * * 1,2,4"],
  ["0 9 * * Monday - Friday", "0 9 * * 1-5"],
  ["0 9 l sept *", "0 9 L 9 *"],
  ["0 9 * * fridayl", "0 9 * * 5L"],
  ["0 9 * * monday#2", "0 9 * * 1#2"],
  ['tz="UTC" @Midnight', "0 0 * * *"],
  ["0 0 9 ? * MON", "0 9 * * 1"],
  ["0 9 * * 0-7", DAILY],
  ["0 9 * * MON-SUN", DAILY],
  ["0 9 * * 7-7", "0 9 * * 0"],
  ["0 9 * * 7-2", "0 9 * * 0,1,2"],
  ["0 9 * * FRI-TUE/2", "0 9 * * 5,0,2"],
  ["0 21-4/2 * * *", "0 21,23,1,3 * * *"],
  ["*/60 */24 * * *", "0 0 * * *"],
])("%j means %j", (typed, plain) => {
  expect(ticksAfter(scheduleOf({ cron: typed }), NOW, 20)).toEqual(ticksAfter(scheduleOf({ cron: plain }), NOW, 20));
});

test.each([
  ["  ", /is empty.*"0 9 \* \* MON-FRI"/],
  ["*****", /"\*\*\*\*\*" has 1 field.*spaces between/],
  ["0 9 * *", /has 4 fields, and an expression needs five/],
  ["0 15 10 * * ? 2027", /has 7 fields.*no year field.*startAt and endAt/],
  ["0 9 * * * 2027", /no year field/],
  ["cron(15 10 * * ? *)", /AWS's dialect.*first five fields/],
  ["0 9 ? * MON *", /AWS's dialect/],
  ["0 9 1 * ? 2027", /AWS's dialect/],
  ["rate(5 minutes)", /AWS's dialect.*everySeconds/],
  ["0 9 * * * root /bin/report", /"root \/bin\/report" follows the schedule.*Remove it/],
  ["0 9 * * * monitor.sh", /"monitor.sh" follows the schedule/],
  ["@daily backup", /"backup" follows the schedule/],
  ["0 9 * * * # first\n0 10 * * *", /follows the schedule/],
  ["0 9 * * 1 #3", /"#3".*leave out the space/],
  ["0 0 9, * * *", /hour field has a comma with no value/],
  ["*/90 * * * *", /"\*\/90" in the minute field has a step larger.*everySeconds: 5400/],
  ["0 0 1 */13 *", /step larger.*use everySeconds instead/],
  ["*/0 * * * *", /step of 0. Use a step from 1 to 60/],
  ["H(0-5) * * * *", /"H\(0-5\)".*hashed.*jitterSeconds/],
  ["0 9 15w * *", /"15w".*nearest weekday/],
  ["0 9 LW * *", /"LW".*nearest weekday/],
  ["0 24 * * *", /"24" in the hour field is not valid. Use 0-23/],
  ["0 9 * * 5-8", /"5-8" in the day-of-week field is not valid. Use 0-7/],
  ["0 9 * * 1#6", /"1#6".*#1 to #5/],
  ["0 9 * * L", /"L" in the day-of-week field.*5L/],
  ["0 9 L-2 * *", /"L-2" in the day-of-month field/],
  ["0 9 * MON *", /"MON" in the month field.*JAN-DEC/],
  ["0 0 9 * * MONDYA", /"MONDYA" in the day-of-week field/],
  ["0 9:30 * * *", /"9:30" in the hour field/],
  ["\u001b[2J 9 * * *", /^"\\u001b\[2J"/],
  ["@reboot", /"@reboot" names no time.*use at/],
  ["@every 5m", /everySeconds/],
  ["@fortnightly", /"@fortnightly" is not known.*@weekly/],
  ["0 0 30 2 *", /"0 0 30 2 \*" never fires.*use L/],
  ["TZ=BST 0 9 * * *", /"BST" is not an IANA time zone/],
  [`${"1,".repeat(500)}1 * * * *`, /1009 characters.*1000/],
])("the expression %j is refused with its cause", (cron, message) => {
  expect(refused({ cron })).toEqual({ field: "cron", message: expect.stringMatching(message) });
});

test.each([
  [{}, "cron", /Set cron .* everySeconds or at/],
  [{ cron: DAILY, at: JUNE }, "at", /Both cron and at/],
  [{ everySeconds: 0.5 }, "everySeconds", /0.5 .* whole number/],
  [{ cron: `TZ=Asia/Tokyo ${DAILY}`, timezone: "UTC" }, "cron", /"Asia\/Tokyo", but timezone is "UTC"/],
  [{ cron: DAILY, startAt: JULY, endAt: JUNE }, "endAt", /is before startAt/],
  [{ cron: "0 0 25 12 *", startAt: JUNE, endAt: JULY }, "endAt", /never fires. Widen the bounds/],
  [{ at: JULY, endAt: JUNE }, "at", /ruled out by endAt/],
  [{ at: JUNE, startAt: JULY }, "at", /ruled out by startAt/],
  [{ cron: "30 2 * 3 0#2", timezone: "America/New_York", dst: "wall-clock" }, "dst", /clock changes skip/],
  [{ cron: DAILY, exclude: ["2027-12-25", "2027-02-30"] }, "exclude.1", /"2027-02-30" is neither a date/],
  [{ cron: DAILY, exclude: ["25/12/2027"] }, "exclude.0", /"2027-12-25"/],
  [{ cron: DAILY, exclude: ["* 22-24 * * *"] }, "exclude.0", /"22-24" in the hour field/],
  [{ cron: DAILY, exclude: ["TZ=Asia/Tokyo * 1 * * *"] }, "exclude.0", /but timezone is "UTC"/],
  [{ cron: "* * * * * *", exclude: ["* 0-11 * * *", "* 12-23 * * *"] }, "exclude", /Every tick is excluded/],
  [{ cron: "30 2 * * *", timezone: "Europe/Paris", exclude: ["* 2 * * *"] }, "exclude", /never fires/],
  [{ cron: "0 9 2 6 *", startAt: JUNE, endAt: JULY, exclude: ["2027-06-02"] }, "exclude", /never fires/],
  [{ everySeconds: 60, exclude: ["* * * * *"] }, "exclude", /never fires/],
  [{ everySeconds: 86_400, startAt: JUNE, exclude: ["0 12 * * *"] }, "exclude", /never fires/],
  [{ at: JUNE, exclude: ["2027-06-01"] }, "exclude", /never fires/],
])("%j is refused at %s", (input, field, message) => {
  expect(refused(input)).toEqual({ field, message: expect.stringMatching(message) });
});

test.each([
  { at: "2020-01-01T00:00:00.000Z" },
  { cron: DAILY, endAt: "2020-01-01T00:00:00.000Z" },
  { cron: "0 0 1 1 *", endAt: JUNE },
  { everySeconds: 60, startAt: "2019-01-01T00:00:00.000Z", endAt: "2020-01-01T00:00:00.000Z" },
  { everySeconds: 86_400, exclude: ["* 10 * * *"] },
])("%j may have had its ticks, so it can be saved again", (input) => {
  expect(accepted(input)).toMatchObject(input);
});

describe("zones", () => {
  test.each([
    "Asia/Kolkata",
    "Europe/Kyiv",
    "US/Eastern",
    "Etc/GMT+3",
    "Etc/UTC",
    "UTC",
    "GMT",
    "EST5EDT",
    "NZ-CHAT",
    "America/Port-au-Prince",
    "America/Argentina/Buenos_Aires",
    "Mexico/BajaSur",
  ])("%s keeps its name, in any letter case", (name) => {
    for (const timezone of [name, name.toLowerCase(), ` ${name.toUpperCase()} `]) {
      expect(accepted({ cron: DAILY, timezone }).timezone).toBe(name);
    }
  });

  test.each([
    ["BST", /abbreviation/],
    ["ist", /abbreviation/],
    ["CEST", /abbreviation/],
    ["UTC+3", /offset/],
    ["+03:00", /offset/],
    ["local", /does not know your local zone/],
    ["SystemV/EST5", /Name a place/],
    ["", /Name a place/],
    ["Europe/Pariss", /Did you mean "Europe\/Paris"/],
    ["new york", /Did you mean "America\/New_York"/],
  ])("%j is refused with advice", (timezone, advice) => {
    expect(refused({ cron: DAILY, timezone })).toEqual({ field: "timezone", message: expect.stringMatching(advice) });
  });

  test("a prefix may name the zone by an alias", () => {
    expect(accepted({ cron: `TZ=US/Eastern ${DAILY}`, timezone: "America/New_York" }).timezone).toBe(
      "America/New_York",
    );
  });

  test("the prefix can be read without checking the rest", () => {
    expect(["CRON_TZ=Asia/Tokyo nonsense", DAILY].map(zonePrefixOf)).toEqual(["Asia/Tokyo", null]);
  });
});

test.each([
  [{ cron: "*/35 * * * *" }, 25 * 60],
  [{ cron: "0,59 0,59 * * * *" }, 1],
  [{ cron: "0 1,23 * * *" }, 2 * 3600],
  [{ cron: "0 1,23 * * MON" }, 22 * 3600],
  [{ cron: "@monthly" }, 28 * 86_400],
  [{ cron: "0 0 13 * FRI" }, 86_400],
  [{ cron: "0 0 29 2 *" }, 1461 * 86_400],
  [{ everySeconds: 90 }, 90],
  [{ at: JUNE }, Infinity],
])("the ticks of %j are at least %d seconds apart", (input, seconds) => {
  expect(shortestGapMs(accepted(input))).toBe(seconds * 1000);
});
