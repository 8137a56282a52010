import { expect, test } from "vitest";
import { MINUTE, World } from "../world.ts";

const downUntil = (world, time) => ({ onStart: () => ({ status: world.now < world.instant(time) ? 503 : 200 }) });

test("a target that is down for two hours still gets its daily run, under one id", async () => {
  const world = new World();
  const job = await world.register({ cron: "0 8 * * *" }, downUntil(world, "10:00"));
  await world.until("08:11");
  expect(await job.read()).toMatchObject({ health: "failing", activeRuns: 1 });
  await world.until("10:15");

  const { deliveries } = job.target;
  expect(await job.history()).toEqual(["08:00 completed"]);
  expect(new Set(deliveries.map(({ runId }) => runId)).size).toBe(1);
  expect(deliveries.length).toBeLessThan(30);
  expect(world.alerts.map(({ type }) => type)).toEqual(["subscription.failing", "subscription.recovered"]);
});

test.each([
  ["skip", ["08:00 failed unavailable", "09:00 failed unavailable"]],
  ["run_once", ["08:00 failed unavailable", "09:00 completed"]],
  ["all", ["08:00 completed", "09:00 completed"]],
])("under %s, a target that is back at 09:30 leaves %j", async (catchUp, history) => {
  const world = new World();
  const job = await world.register({ cron: "0 * * * *", catchUp }, downUntil(world, "09:30"));
  await world.until("09:59");
  expect(await job.history()).toEqual(history);
});

test("Retry-After is honoured", async () => {
  const world = new World();
  const onStart = ({ attempt }) => attempt === 1 && { status: 429, retryAfter: "1800" };
  const job = await world.register({ cron: "0 8 * * *" }, { onStart });
  await world.until("09:00");
  expect(job.sent).toEqual(["08:00", "08:00 at 08:30"]);
});

test("a run that a person starts for the coming tick is not given up at that tick", async () => {
  const world = new World("2027-01-04T07:59:30");
  const job = await world.register({ cron: "0 * * * *" }, downUntil(world, "08:05"));
  await job.trigger({ scheduledAt: world.iso("08:00") });
  await world.until("08:30");
  expect(await job.history()).toEqual(["08:00 completed"]);
});

test("the tick at which a subscription gives up and pauses itself is on record", async () => {
  const world = new World();
  const job = await world.register({ cron: "0 * * * *", pauseAfterFailures: 1 }, downUntil(world, "12:00"));
  await world.until("11:00");
  expect(await job.history()).toEqual(["08:00 failed unavailable", "09:00 missed paused"]);
  expect((await job.read()).pause.by).toBe("belfry");
});

test("a target that hangs does not delay the next tick", async () => {
  const world = new World();
  const fields = { cron: "* * * * *", overlap: "allow", timeoutSeconds: 150 };
  const job = await world.register(fields, { onStart: () => ({ afterMs: Infinity }) });
  await world.advance(4 * MINUTE);
  expect(job.sent).toEqual(["07:31", "07:32", "07:33", "07:34"]);
  expect(await job.history()).toEqual(["07:31 failed timeout", "07:32 running", "07:33 running", "07:34 running"]);
});

test("attempts that are slow to fail never cost the next tick", async () => {
  const world = new World();
  const job = await world.register({ cron: "*/2 * * * *" }, { onStart: () => ({ status: 522, afterMs: 20_000 }) });
  await world.until("10:00");
  expect((await job.read()).counters).toMatchObject({ skipped: 0, failed: 74 });
});
