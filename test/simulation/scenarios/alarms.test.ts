import { expect, test } from "vitest";
import { NO_FAULTS } from "../runtime/faults.ts";
import { DAY, HOUR, MINUTE, World } from "../world.ts";

const HOURLY = { cron: "5 * * * *" };

test("an ordinary tick costs one request and four written rows", async () => {
  const world = new World();
  const { object } = await world.register({ cron: "* * * * *" });
  const bill = () => [object.usage.requests, object.storage.rowsWritten + object.usage.alarmsSet];
  // Between two of the watchdog's sweeps.
  await world.until("07:46:30");
  const before = bill();
  await world.advance(10 * MINUTE);
  expect(bill().map((total, index) => (total - before[index]) / 10)).toEqual([1, 4]);
});

test("an alarm that comes early sends nothing early, and the tick is on time", async () => {
  const world = new World();
  const job = await world.register(HOURLY);
  for (const time of ["07:40", "08:04:50", "08:04:56.999"]) {
    await world.until(time);
    await world.step(() => job.object.alarm.ring());
  }
  await world.until("09:05");
  expect(job.sent).toEqual(["08:05", "09:05"]);
});

test("an alarm that came early does not hold up work that is due before its time", async () => {
  const world = new World();
  const job = await world.register(HOURLY, { onStart: ({ attempt }) => attempt === 1 && { status: 503 } });
  await world.step(() => job.object.alarm.ring());
  await job.trigger();
  await world.advance(MINUTE);
  expect(await job.history()).toEqual(["07:30 completed"]);
});

test("an alarm that comes twice sends one run", async () => {
  const world = new World();
  world.runtime.faults = { ...NO_FAULTS, doubledAlarm: 1 };
  const job = await world.register(HOURLY);
  await world.until("10:30");
  expect(job.sent).toEqual(["08:05", "09:05", "10:05"]);
});

test.each(["lose", "stick"])("when the runtime should %s an alarm, the watchdog mends it", async (mishap) => {
  const world = new World();
  const job = await world.register(HOURLY);
  await world.until("08:01");
  job.object.alarm[mishap]();
  await world.until("09:05");
  expect(job.sent).toEqual(["08:05 at 08:15", "09:05"]);
  expect(job.target.deliveries[0].schedule.catchup).toBe(true);
  expect(world.runtime.logs.map(({ event }) => event)).toEqual(["watchdog.rearmed"]);
});

test("a tick that is overdue still runs after its subscription is read", async () => {
  const world = new World();
  const job = await world.register(HOURLY);
  await world.until("08:01");
  job.object.alarm.lose();
  await world.until("08:10");
  expect(await job.read()).toMatchObject({ nextRunAt: world.iso("08:05") });
  expect(await job.runs()).toEqual([]);
  await world.until("08:15");
  expect(job.sent).toEqual(["08:05 at 08:15"]);
});

test("a handler that throws until the runtime gives up is revived by the watchdog", async () => {
  const world = new World();
  const job = await world.register(HOURLY);
  await world.until("08:01");
  world.runtime.faults = { ...NO_FAULTS, storageError: 1 };
  await world.until("08:14");
  expect(job.object.alarm.time).toBeNull();
  world.runtime.faults = NO_FAULTS;
  await world.until("08:15");
  expect(job.sent).toEqual(["08:05 at 08:15"]);
});

test("a tick on 29 February, years away, costs one alarm", async () => {
  const world = new World("2029-01-04T07:30");
  const job = await world.register({ cron: "0 0 29 2 *" });
  await world.advance(HOUR);
  const { alarmsSet } = job.object.usage;
  await world.advance(7 * DAY);
  // The years between would hold nothing but the watchdog's sweeps.
  world.runtime.hasCronTrigger = false;
  await world.until("2032-02-28T23:59");
  expect([job.sent, job.object.usage.alarmsSet]).toEqual([[], alarmsSet]);
  await world.advance(DAY);
  expect(job.sent).toEqual(["2032-02-29T00:00"]);
});
