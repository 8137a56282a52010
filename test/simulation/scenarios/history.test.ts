import { expect, test } from "vitest";
import { DAY, World } from "../world.ts";

const storedRuns = (job) => job.object.storage.rows("runs").length;

test("the history keeps 30 days, and the counters keep all", async () => {
  const world = new World();
  const job = await world.register({ cron: "0 8 * * *" });
  await world.advance(45 * DAY);
  const history = await job.history();
  expect([history.length, history[0]]).toEqual([30, "2027-01-19T08:00 completed"]);
  expect(storedRuns(job)).toBeLessThanOrEqual(31);
  expect((await job.read()).counters).toMatchObject({ runs: 45, completed: 45 });
});

test("an idle subscription's rows are pruned, and its last result still reaches the next run", async () => {
  const world = new World();
  const onStart = () => ({ report: { status: "completed", result: "from January" } });
  const job = await world.register({ cron: "0 8 4 1,3 *" }, { onStart });
  await world.advance(32 * DAY);
  expect(storedRuns(job)).toBe(0);
  expect(await job.read()).toMatchObject({ lastRun: { status: "completed" }, counters: { completed: 1 } });
  await world.until("2027-03-04T08:00");
  expect(job.target.deliveries[1].previous).toEqual({ scheduledAt: world.iso("08:00"), result: "from January" });
});

test("an active run outlives the history", async () => {
  const world = new World();
  const fields = { at: world.iso("08:00"), target: { type: "engine" } };
  const job = await world.register(fields, { onStart: () => ({ report: { status: "waiting" } }) });
  await world.advance(35 * DAY);
  await job.report(job.target.deliveries[0].runId, { status: "completed" });
  expect(await job.history()).toEqual(["08:00 completed"]);
});
