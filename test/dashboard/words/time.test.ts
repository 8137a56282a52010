import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readSeconds } from "../../../src/contract/duration.ts";
import { dueText, durationText, relativeText, secondsText } from "../../../src/dashboard/words/time.ts";
import { instantOf, searchZones, timeText, zoneChoices } from "../../../src/dashboard/words/zones.ts";

const NOW = Date.parse("2027-01-04T12:00:00Z");

test.each([
  ["90", 90],
  ["1.5h", 5400],
  [" 1 Hour 30 mins ", 5400],
  ["2hrs", 7200],
  ["1d2s", 86_402],
  ["500ms", null],
  ["1h 30", null],
  ["-5m", null],
  ["", null],
])("%j is read as %s seconds", (text, seconds) => expect(readSeconds(text)).toBe(seconds));

test("any number of seconds is read back from its text", async () => {
  const roundTrip = (seconds) => readSeconds(secondsText(seconds)) === seconds;
  await fc.assert(fc.property(fc.nat(400_000_000), roundTrip), { seed: 1 });
});

test("durations and distances are rounded for a glance", () => {
  expect([340, 4230, 185_000, 3_725_000].map(durationText)).toEqual(["340ms", "4.2s", "3m 5s", "1h 2m"]);
  expect(relativeText("2027-01-04T15:20:45Z", NOW)).toBe("in 3h 20m");
  expect(relativeText("2027-01-02T09:30:00Z", NOW)).toBe("2d 2h ago");
  expect(dueText("2027-01-04T11:59:50Z", NOW)).toBe("now");
});

test("a time is written in its zone, with seconds and year only where they matter", () => {
  expect(timeText("2027-01-04T23:00:00Z", "Europe/Paris", NOW)).toBe("Tue 5 Jan, 00:00");
  expect(timeText("2028-01-04T07:00:09Z", "Asia/Kolkata", NOW)).toBe("Tue 4 Jan 2028, 12:30:09");
});

test.each([
  ["an ordinary time", "2027-03-28T12:00", "2027-03-28T10:00:00.000Z"],
  ["a skipped time is later by the gap", "2027-03-28T02:30", "2027-03-28T01:30:00.000Z"],
  ["a repeated time is its first pass", "2027-10-31T02:30", "2027-10-31T00:30:00.000Z"],
  ["an empty field is no time", "", null],
])("in Paris, %s", (_, wall, instant) => expect(instantOf(wall, "Europe/Paris")).toBe(instant));

test.each([
  ["new york", "America/New_York"],
  ["São Paulo", "America/Sao_Paulo"],
  ["kolkata", "Asia/Kolkata"],
  ["japan", "Asia/Tokyo"],
  ["+05:45", "Asia/Kathmandu"],
])("a search for %j finds %s", (query, zone) => {
  expect(searchZones(zoneChoices(NOW), query)[0].zone).toBe(zone);
});
