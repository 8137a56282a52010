import { expect, test } from "vitest";
import { NO_FAULTS } from "../runtime/faults.ts";
import { World } from "../world.ts";

const HOURLY = { cron: "0 * * * *" };

test("a restart between ticks fires nothing, and the next tick is on time", async () => {
  const world = new World();
  const job = await world.register(HOURLY);
  await world.until("08:20");
  await world.downUntil("08:40");
  await world.until("09:00");
  expect(job.sent).toEqual(["08:00", "09:00"]);
});

test("after a crash between the send and its answer, the run is sent again with the same id", async () => {
  const world = new World();
  const job = await world.register(HOURLY, { onStart: () => ({ afterMs: 500 }) });
  await world.until("08:00:00.200");
  await world.downUntil("08:01");
  await world.until("08:02");

  const [run, ...others] = await job.runs();
  expect(job.sent).toEqual(["08:00", "08:00 at 08:01"]);
  expect(job.target.deliveries.map(({ runId }) => runId)).toEqual([run.id, run.id]);
  expect([run.status, others]).toEqual(["completed", []]);
});

test("a backlog goes behind the run that a crash cut off", async () => {
  const world = new World();
  const job = await world.register({ ...HOURLY, catchUp: "all" }, { onStart: () => ({ afterMs: 1000 }) });
  await world.until("08:00:00.200");
  await world.downUntil("10:30");
  await world.until("10:31");
  expect(job.sent).toEqual(["08:00", "08:00 at 10:30", "09:00 at 10:30:01", "10:00 at 10:30:02"]);
});

test("after a crash inside the lead, the tick is sent once, on its instant", async () => {
  const world = new World();
  const job = await world.register(HOURLY);
  await world.until("07:59:57.100");
  await world.downUntil("07:59:59.500");
  await world.until("08:30");
  expect(job.sent).toEqual(["08:00"]);
});

test("a call to the Dispatcher that fails inside the lead costs the run no attempt", async () => {
  const world = new World();
  const job = await world.register(HOURLY);
  await world.until("07:59:56");
  world.runtime.faults = { ...NO_FAULTS, failedCall: 1 };
  await world.until("07:59:58");
  world.runtime.faults = NO_FAULTS;
  await world.until("08:01");
  expect(job.sent).toEqual(["08:00"]);
  expect((await job.runs())[0].attempts).toMatchObject([{ outcome: "accepted", startedAt: world.iso("08:00") }]);
});

test("a start is in doubt only once a request has left, however the Dispatcher fails", async () => {
  const world = new World();
  const starts = [];
  await world.register(HOURLY, { onStart: (_delivery, call) => void starts.push(call) });
  world.runtime.faults = { ...NO_FAULTS, failedCall: 0.7 };
  await world.until("23:30");
  const firsts = starts.filter(({ runId }, index) => starts[index - 1]?.runId !== runId);
  expect(firsts.some(({ delivery }) => delivery.attempt > 1)).toBe(true);
  expect(starts.filter(({ uncertainSince }) => uncertainSince === null)).toEqual(firsts);
});
