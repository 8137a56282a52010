import { expect, test } from "vitest";
import { runStorm, simulate } from "./storm/storm.ts";

const SEEDS = 250;

/** A storm that never met one of these would prove nothing about it. */
const MUST_HAPPEN = [
  ...["crashes", "lost alarms", "failed calls"],
  ...["schedule", "catch-up", "manual", "backfill", "retry"].map((cause) => `completed: ${cause}`),
  ...["overlap", "gate", "budget", "nothing_to_do"].map((reason) => `skipped: ${reason}`),
  ...["catch_up", "paused", "schedule_changed"].map((reason) => `missed: ${reason}`),
  ...["replaced", "paused", "requested"].map((reason) => `cancelled: ${reason}`),
  ...["unavailable", "http_error", "gone", "timeout", "waiting_timeout", "lost", "bad_report", "gate"].map(
    (reason) => `failed: ${reason}`,
  ),
];

test(`every invariant holds through ${SEEDS} storms, which between them meet every kind of trouble`, async () => {
  const happened = new Set();
  for (let seed = 1; seed <= SEEDS; seed++) for (const kind in await simulate(seed)) happened.add(kind);
  expect(MUST_HAPPEN.filter((kind) => !happened.has(kind))).toEqual([]);
}, 180_000);

test("a seed replays its storm exactly", async () => {
  const traceOf = async (seed) => {
    const lines = [];
    await runStorm(seed, (...line) => lines.push(line.join(" ")));
    return lines.join("\n");
  };
  const first = await traceOf(7);
  expect(await traceOf(7)).toBe(first);
  expect(await traceOf(8)).not.toBe(first);
});
