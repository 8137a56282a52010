import { expect, test } from "vitest";
import { toAddress, toHeaders, toSeconds } from "../../src/cli/arguments.ts";

test.each([
  ["90", 90],
  ["90s", 90],
  ["15 min", 900],
  ["1h30m", 5400],
  [" 1H 30M ", 5400],
  ["1.5h", 5400],
  ["2 days", 172_800],
])("%j is %i seconds", (text, seconds) => {
  expect(toSeconds(text)).toBe(seconds);
});

test.each(["", "soon", "1h30", "500ms", "1 month", "1,5h", "-5", "1:30"])("%j is refused as a duration", (text) => {
  expect(() => toSeconds(text)).toThrow(/such as 90s/);
});

test("an id may hold slashes", () => {
  expect(toAddress("sweep/cron:*/30 * * * *")).toEqual({ agent: "sweep", id: "cron:*/30 * * * *" });
});

test("a header's value may hold colons, and a malformed header is not repeated", () => {
  expect(toHeaders("B: x:y ", { A: "1" })).toEqual({ A: "1", B: "x:y" });
  expect(() => toHeaders("Bearer hunter2")).toThrow('Write a header as "Name: value".');
});
