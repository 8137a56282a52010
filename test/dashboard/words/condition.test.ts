import { expect, test } from "vitest";
import { conditionOf, failureText } from "../../../src/dashboard/words/condition.ts";
import { delayMs, explainRun } from "../../../src/dashboard/words/runs.ts";

const NOW = Date.parse("2027-01-04T09:00:00Z");
const LAST_NIGHT = "2027-01-04T02:00:00.000Z";
const TONIGHT = "2027-01-05T02:00:00.000Z";
const NEXT = "The next tick is due in 17h.";
const UNRECORDED = "Ticks that pass during a pause are not run or recorded.";

const run = (status, fields = {}) => ({ status, scheduledAt: LAST_NIGHT, finishedAt: LAST_NIGHT, ...fields });
const failed = run("failed", { firedAt: LAST_NIGHT, reason: "http_error", error: "HTTP 500." });
const stalled = run("interrupted", { nextAttemptAt: "2027-01-04T09:05:00Z", attempts: [{ error: "HTTP 503." }] });
const usual = { state: "active", health: "ok", overlap: "skip", activeRuns: 0, recent: [], nextRunAt: TONIGHT };
const failing = { health: "failing", lastRun: failed, lastFailure: failed, recent: ["completed", "failed", "failed"] };

test.each(
  [
    [{ health: "unknown" }, [], "neutral", `It has not run yet. ${NEXT}`],
    [{ lastRun: run("completed") }, [], "good", `The last run completed 7h ago. ${NEXT}`],
    [
      { lastResume: { at: "2027-01-04T08:00:00Z", by: "admin", pause: { at: LAST_NIGHT, by: "ops", reason: "Move" } } },
      [],
      "neutral",
      `It has not run yet. Paused by ops 7h ago (“Move”), and resumed by admin 1h ago. Ticks in between were passed over. ${NEXT}`,
    ],
    [failing, [], "bad", `Failing: the last 2 runs failed. HTTP 500. ${NEXT}`],
    [
      { ...failing, lastRun: run("skipped"), recent: ["failed", "skipped"] },
      [run("skipped"), failed],
      "bad",
      `Failing: a run failed 7h ago. HTTP 500. ${NEXT}`,
    ],
    [failing, [stalled], "bad", `Failing: a run is not getting through. Next attempt in 5m. HTTP 503. ${NEXT}`],
    [
      { lastRun: run("skipped", { reason: "overlap" }) },
      [],
      "warning",
      `The last tick was skipped 7h ago. An earlier run was still active. ${NEXT}`,
    ],
    [
      { lastRun: run("completed", { scheduledAt: "2027-01-03T02:00:00.000Z" }) },
      [run("skipped", { reason: "overlap", finishedAt: "2027-01-04T03:00:00Z" })],
      "warning",
      `The last tick was skipped 6h ago. An earlier run was still active. ${NEXT}`,
    ],
    [
      { lastRun: run("completed", { cause: "retry", finishedAt: "2027-01-04T08:00:00Z" }) },
      [run("skipped", { reason: "overlap" })],
      "good",
      `The last run completed 1h ago. ${NEXT}`,
    ],
    [
      { lastRun: run("skipped", { reason: "gate" }) },
      [],
      "good",
      `The last tick was skipped 7h ago. The gate did not let the run through. ${NEXT}`,
    ],
    [
      { activeRuns: 1 },
      [run("waiting")],
      "warning",
      "A run is waiting. The engine is waiting for a person, or for input. Ticks are skipped meanwhile.",
    ],
    [
      { budget: { usd: 5 }, spend: { runs: 9, tokens: 0, usd: 5, resetsAt: TONIGHT } },
      [],
      "warning",
      "The budget is spent. Ticks are skipped until it starts afresh in 17h.",
    ],
    [
      { state: "paused", pause: { by: "ci", at: LAST_NIGHT, reason: "Migration" } },
      [],
      "warning",
      `Paused by ci 7h ago. “Migration” ${UNRECORDED}`,
    ],
    [
      { ...failing, state: "paused", pause: { by: "belfry", at: LAST_NIGHT, reason: null } },
      [],
      "bad",
      `Paused itself 7h ago. HTTP 500. ${UNRECORDED}`,
    ],
    [{ state: "paused" }, [], "warning", `Switched off in its definition. ${UNRECORDED}`],
    [
      { state: "finished", nextRunAt: null, lastRun: run("completed") },
      [],
      "good",
      "Finished: no ticks are left. The last run completed 7h ago.",
    ],
  ].map(([fields, runs, tone, sentences]) => ({ fields, runs, tone, sentences })),
)("it can say $sentences", ({ fields, runs, tone, sentences }) => {
  const condition = conditionOf({ ...usual, ...fields }, runs, NOW);
  expect([condition.tone, [condition.headline, ...condition.details].join(" ")]).toEqual([tone, sentences]);
});

test("a failing subscription has a reason, also before any run of it has ended", () => {
  expect(failureText(failing, NOW)).toBe("HTTP 500.");
  expect(failureText({ ...failing, lastFailure: null }, NOW)).toBe("A run did not get through.");
});

test("a row of missed ticks says how many, and why", () => {
  expect(explainRun(run("missed", { reason: "schedule_changed", count: 1200 }), NOW)).toBe(
    "1,200 ticks in a row. The schedule was changed before the tick was sent.",
  );
});

test("only a tick of the schedule has a delay", () => {
  const attempts = [{ startedAt: "2027-01-04T02:00:00.040Z" }, { startedAt: TONIGHT }];
  expect(delayMs(run("completed", { cause: "schedule", attempts }))).toBe(40);
  expect(delayMs(run("completed", { cause: "retry", attempts }))).toBeNull();
});
