import { expect, test } from "vitest";
import { periodEnd } from "../../src/schedule/zone.ts";

test.each([
  ["UTC", "day", "2024-01-15T00:00Z", "2024-01-16T00:00Z"],
  ["UTC", "month", "2024-12-31T23:59:59.999Z", "2025-01-01T00:00Z"],
  ["Asia/Kathmandu", "month", "2024-01-31T18:15Z", "2024-02-29T18:15Z"],
  ["America/New_York", "day", "2024-11-03T04:00Z", "2024-11-04T05:00Z"],
  ["Europe/Berlin", "month", "2024-03-01T12:00Z", "2024-03-31T22:00Z"],
  // Midnight is skipped, put off, and repeated. Then a whole day is skipped.
  ["America/Santiago", "day", "2024-09-07T12:00Z", "2024-09-08T04:00Z"],
  ["America/Santiago", "day", "2024-04-06T12:00Z", "2024-04-07T04:00Z"],
  ["America/Havana", "day", "2024-11-02T12:00Z", "2024-11-03T04:00Z"],
  ["Pacific/Apia", "day", "2011-12-29T22:00Z", "2011-12-30T10:00Z"],
])("in %s, the %s of %s ends at %s", (timezone, per, instant, end) => {
  expect(periodEnd(Date.parse(instant), per, timezone)).toBe(Date.parse(end));
});
