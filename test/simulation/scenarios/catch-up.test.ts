import { describe, expect, test } from "vitest";
import { DAY, World } from "../world.ts";

const HOURLY = { cron: "0 * * * *" };

describe("with ticks due at 08:00, 09:00 and 10:00", () => {
  test.each([
    ["skip", "10:02", ["10:00"], []],
    ["skip", "10:30", [], []],
    ["run_once", "10:02", ["10:00"], []],
    ["run_once", "10:30", ["10:00"], ["10:00"]],
    ["all", "10:02", ["08:00", "09:00", "10:00"], ["08:00", "09:00"]],
    ["all", "10:30", ["08:00", "09:00", "10:00"], ["08:00", "09:00", "10:00"]],
  ])("%s, back at %s, sends %j, and of those %j as catch-ups", async (catchUp, backAt, ticks, catchUps) => {
    const world = new World();
    const job = await world.register({ ...HOURLY, catchUp });
    await world.downUntil(backAt);

    expect(job.sent).toEqual(ticks.map((tick) => `${tick} at ${backAt}`));
    const flagged = job.target.deliveries.filter(({ schedule }) => schedule.catchup);
    expect(flagged.map(({ schedule }) => world.brief(schedule.scheduledAt))).toEqual(catchUps);
    expect((await job.read()).counters).toMatchObject({ completed: ticks.length, missed: 3 - ticks.length });
  });

  test.each([
    [{ policy: "all", limit: 2 }, ["08:00 missed catch_up", "09:00 completed", "10:00 completed"]],
    [{ policy: "all", windowSeconds: 3600 }, ["08:00 missed catch_up ×2", "10:00 completed"]],
    [{ policy: "run_once", windowSeconds: 1800 }, ["08:00 missed catch_up ×3"]],
    [{ policy: "skip", graceSeconds: 1800 }, ["08:00 missed catch_up ×3"]],
    [{ policy: "skip", graceSeconds: 1801 }, ["08:00 missed catch_up ×2", "10:00 completed"]],
  ])("%j, back at 10:30, leaves %j", async (catchUp, history) => {
    const world = new World();
    const job = await world.register({ ...HOURLY, catchUp });
    await world.downUntil("10:30");
    expect(await job.history()).toEqual(history);
  });

  test("a backlog runs oldest first, one after another, and a tick that falls due meanwhile is skipped", async () => {
    const world = new World();
    const job = await world.register({ ...HOURLY, catchUp: "all" }, { onStart: () => ({ afterMs: 240_000 }) });
    await world.downUntil("10:50");
    await world.until("11:30");
    expect(job.sent).toEqual(["08:00 at 10:50", "09:00 at 10:54", "10:00 at 10:58"]);
    expect((await job.history()).at(-1)).toBe("11:00 skipped overlap");
  });

  test("missed ticks stay missed when the policy changes", async () => {
    const world = new World();
    const job = await world.register({ ...HOURLY, catchUp: "skip" });
    await world.downUntil("10:30");
    await job.edit({ catchUp: "all" });
    await world.until("11:00");
    expect(job.sent).toEqual(["11:00"]);
  });
});

test("a month's outage of an every-second schedule leaves one run and one counted row", async () => {
  const world = new World();
  const job = await world.register({ everySeconds: 1 });
  const rowsBefore = job.object.storage.rowsWritten;
  await world.downUntil(world.now + 30 * DAY);

  // The first tick had been claimed, so it may have been sent.
  expect(await job.history()).toEqual([
    "07:30:01 failed unavailable",
    "07:30:02 missed catch_up ×2591998",
    "2027-02-03T07:30 completed",
  ]);
  expect(job.object.storage.rowsWritten - rowsBefore).toBeLessThan(20);
});

test("a queued run is not sent once it is older than the window", async () => {
  const world = new World();
  const fields = { ...HOURLY, target: { type: "engine" }, timeoutSeconds: null, overlap: "queue-all" };
  const running = { onStart: () => ({ report: { status: "running" } }) };
  const job = await world.register({ ...fields, catchUp: { windowSeconds: 3600 } }, running);
  await world.until("10:30");
  await job.report(job.target.deliveries[0].runId, { status: "completed" });
  expect(await job.history()).toEqual(["08:00 completed", "09:00 missed catch_up", "10:00 running"]);
});

test("a tick that is skipped for overlap pushes no other out of a full backlog", async () => {
  const world = new World();
  const fields = { ...HOURLY, overlap: "queue-all", catchUp: { policy: "all", limit: 1 } };
  const job = await world.register(fields, { onStart: () => ({ status: 503 }) });
  await world.until("09:30");
  await job.trigger();
  await job.edit({ overlap: "skip" });
  await world.until("10:01");
  expect(await job.history()).toEqual(["08:00 interrupted", "09:00 queued", "09:30 queued", "10:00 skipped overlap"]);
});
