import { expect, test } from "vitest";
import { World } from "../world.ts";

/** A subscription a millisecond before its 08:00 tick, which it has claimed. */
async function insideTheLead(fields = {}, behaviour = {}) {
  const world = new World();
  const job = await world.register({ cron: "0 * * * *", ...fields }, behaviour);
  await world.until("07:59:59.999");
  expect(world.runtime.oracle.ledgerOf(job.name).stored.claim).not.toBeNull();
  return { world, job };
}

test("reads show no run before its time", async () => {
  const { world, job } = await insideTheLead();
  expect(await job.runs()).toEqual([]);
  expect(await job.read()).toMatchObject({ activeRuns: 0, nextRunAt: world.iso("08:00"), counters: { runs: 0 } });
  await world.until("08:00");
  expect(job.sent).toEqual(["08:00"]);
});

test.each(["pause", "delete"])("a %s stops the tick, also across a crash", async (action) => {
  const { world, job } = await insideTheLead();
  await job[action]();
  await world.downUntil("08:01");
  await world.until("09:30");
  expect(job.sent).toEqual([]);
});

test("a new schedule takes the old one's place", async () => {
  const { world, job } = await insideTheLead();
  await job.edit({ cron: "10 * * * *" });
  await world.until("09:30");
  expect(job.sent).toEqual(["08:10", "09:10"]);
});

test("a new payload is the one that is sent", async () => {
  const { world, job } = await insideTheLead({ payload: "old" });
  await job.edit({ payload: "new" });
  await world.until("08:00");
  expect(job.target.deliveries).toMatchObject([{ payload: "new", sentAt: world.now }]);
});

test("a trigger is a run that the tick overlaps", async () => {
  const { world, job } = await insideTheLead({}, { onStart: () => ({ afterMs: 5000 }) });
  await job.trigger();
  await world.until("08:01");
  expect(await job.history()).toEqual(["07:59:59.999 completed", "08:00 skipped overlap"]);
});

test("a trigger for the tick itself stands for it", async () => {
  const { world, job } = await insideTheLead();
  await job.trigger({ scheduledAt: world.iso("08:00") });
  await world.until("08:01");
  expect(job.sent).toEqual(["08:00 at 07:59:59.999"]);
});

test("a run that finishes just in time makes way, and is the tick's previous run", async () => {
  const world = new World();
  const onStart = () => ({ report: { status: "running" } });
  const job = await world.register({ cron: "0 * * * *", target: { type: "engine" } }, { onStart });
  const { id } = await job.trigger();
  await world.until("07:59:59.999");
  await job.report(id, { status: "completed", result: "just in time" });
  await world.until("08:00");
  expect(job.sent).toEqual(["07:30", "08:00"]);
  expect(job.target.deliveries[1].previous.result).toBe("just in time");
});
