import { expect, test } from "vitest";
import { checkJob, declarationOf } from "../../src/engine/declaration.ts";
import { createEngine, defineCron } from "../../src/engine/index.ts";

const job = { schedule: "0 3 * * *", handler() {} };

test.each([
  [{}, { cron: "0 3 * * *", timeoutSeconds: 300, timezone: "UTC", enabled: true }],
  [{ timeoutSeconds: Infinity }, { timeoutSeconds: null }],
  [{ catchUpWindowSeconds: 600, catchUp: "all" }, { catchUp: { policy: "all", windowSeconds: 600 } }],
  [{ catchUpWindowSeconds: 0 }, { catchUp: { policy: "skip" } }],
  [{ schedule: undefined, at: "2020-01-01T00:00:00Z" }, { at: "2020-01-01T00:00:00.000Z" }],
  [
    { overlap: "replace", jitterSeconds: 5 },
    { overlap: "replace", jitterSeconds: 5 },
  ],
])("a job with %o has the settings %o", (changes, settings) => {
  expect(checkJob({ ...job, ...changes })).toMatchObject(settings);
});

test.each([
  [{ timeoutSeconds: 0 }, /^timeoutSeconds: .*Infinity.*Got 0/],
  [{ timeoutSeconds: -1 }, /^timeoutSeconds: .*Got -1/],
  [{ timeoutSeconds: Number.NaN }, /^timeoutSeconds: .*Got NaN/],
  [{ schedule: "* * * *" }, /^schedule: /],
  [{ schedule: undefined }, /^schedule: .*Set schedule/],
  [{ timezone: "Europe/Madird" }, /^timezone: /],
  [{ timeZone: "UTC" }, /Did you mean "timezone"/],
  [{ cron: "@daily" }, /named "schedule"/],
  [{ handler: undefined }, /^handler: /],
])("defineCron refuses %o", (changes, message) => {
  expect(() => defineCron({ ...job, ...changes })).toThrow(message);
});

test("createEngine checks jobs that are plain objects, and names the one at fault", () => {
  const crons = { fine: job, late: { ...job, schedule: "0 25 * * *" } };
  expect(() => createEngine({ agent: "app", crons })).toThrow(/^crons.late: schedule: /);
  expect(() => createEngine({ agent: "my app", crons: {} })).toThrow(/^agent: /);
});

test("a load error is declared without the secrets that it quotes", () => {
  const crons = { report: { loadError: "report.ts: bad URL postgres://app:hunter2@db" } };
  const [{ loadError }] = declarationOf(crons, "https://app.example.com/").subscriptions;
  expect(loadError).toBe("report.ts: bad URL postgres://app:[redacted]@db");
});
