import { expect, test } from "vitest";
import { clockChangeNote, summarize } from "../../src/schedule/summary.ts";
import { accepted } from "./timings.ts";

test.each([
  ["0 8 * * 1-5", "At 08:00, Monday through Friday"],
  ["CRON_TZ=Asia/Tokyo @daily", "At 00:00, every day (Asia/Tokyo)"],
  ["0,30 9,17 * * *", "At 09:00, 09:30, 17:00 and 17:30, every day"],
  ["*/15 22-2 * * friday-monday", "Every 15 minutes, between 22:00 and 02:59, Friday through Monday"],
  ["*/5 9,17 * * *", "Every 5 minutes, between 09:00 and 09:59, and between 17:00 and 17:59"],
  ["5 1-23/2 * * *", "At 5 minutes past the hour, every 2 hours, between 01:00 and 23:59"],
  ["*/35 * * * *", "At 0 and 35 minutes past the hour"],
  ["0 9 1 nov-feb MON", "At 09:00, on day 1 of the month or on Monday, November through February"],
  ["0 9 1-31 * MON", "At 09:00, every day"],
  ["0 9 * * 7#1,5l", "At 09:00, on the first Sunday of the month or on the last Friday of the month"],
  ["* * * * * *", "Every second"],
])("%s reads as %j", (cron, summary) => {
  expect(summarize(accepted({ cron }))).toBe(summary);
});

test.each([
  [{ everySeconds: 3600 }, "Every hour"],
  [{ everySeconds: 5400 }, "Every hour and 30 minutes"],
  [
    { everySeconds: 2, timezone: "Asia/Tokyo", exclude: ["2027-12-25"] },
    "Every 2 seconds (Asia/Tokyo), with 1 exclusion",
  ],
  [{ at: "2027-06-01T23:00:15.000Z" }, "Once, on 2027-06-01 at 23:00:15 UTC"],
  [{ at: "2027-06-01T23:00:00.000Z", timezone: "Asia/Tokyo" }, "Once, on 2027-06-02 at 08:00 (Asia/Tokyo)"],
])("%j reads as %j", (input, summary) => {
  expect(summarize(accepted(input))).toBe(summary);
});

const SKIPPED = "The clocks skip 02:30 on 2027-03-14, so";
const REPEATED = "The clocks go back, so 01:30 on 2027-11-07 comes twice. This is the";

test.each([
  ["30 2 * * *", "once", "2027-03-14T07:30Z", `${SKIPPED} that tick fires at 03:30.`],
  ["30 2 * * *", "wall-clock", "2027-03-15T06:30Z", `${SKIPPED} there is no tick then.`],
  ["30 2 14 3 *", "wall-clock", "2028-03-14T06:30Z", `${SKIPPED} there is no tick then.`],
  ["30 * * * *", "once", "2027-03-14T07:30Z", `${SKIPPED} there is no tick then.`],
  ["30 1 * * *", "once", "2027-11-07T05:30Z", `${REPEATED} first time, and only it fires.`],
  ["30 1 * * *", "wall-clock", "2027-11-07T05:30Z", `${REPEATED} first time.`],
  ["30 1 * * *", "wall-clock", "2027-11-07T06:30Z", `${REPEATED} second time.`],
  ["30 3 * * *", "once", "2027-03-14T07:30Z", null],
  ["30 2 * * *", "once", "2027-03-15T06:30Z", null],
  ["*/15 * * * *", "once", "2027-03-14T07:15Z", null],
  ["59 0 * * *", "once", "2027-11-07T04:59Z", null],
  ["0 2 * * *", "wall-clock", "2027-11-07T07:00Z", null],
])("in New York, %s (%s) at %s has the note %j", (cron, dst, tick, note) => {
  expect(clockChangeNote(accepted({ cron, dst, timezone: "America/New_York" }), Date.parse(tick))).toBe(note);
});
