import { expect, test } from "vitest";
import { ADMIN } from "../job.ts";
import { World } from "../world.ts";

/** Three subscriptions on one key, whose ticks come at 08:00, 08:01 and 08:02. It is 08:05, and the first holds it. */
async function line() {
  const world = new World();
  const fields = { target: { type: "engine" }, concurrencyKey: "gpu" };
  const holder = await world.register(
    { ...fields, cron: "0 8 * * *" },
    { onStart: () => ({ report: { status: "running" } }) },
  );
  const third = await world.register({ ...fields, cron: "2 8 * * *" });
  const second = await world.register({ ...fields, cron: "1 8 * * *" });
  await world.until("08:05");
  const sentAt = (job) => job.target.deliveries.map((delivery) => world.brief(delivery.sentAt));
  const finish = () => holder.report(holder.target.deliveries[0].runId, { status: "completed" });
  return { world, holder, finish, others: () => [second, third].flatMap(sentAt) };
}

test("when the holder's run ends, the others go in their order of arrival", async () => {
  const { world, finish, others } = await line();
  expect(others()).toEqual([]);
  await finish();
  await world.until("08:06");
  expect(others()).toEqual(["08:05:00.001", "08:05:00.002"]);
});

test("when the holder is deleted, the next in line runs", async () => {
  const { world, holder, others } = await line();
  await holder.delete();
  await world.until("08:05:01");
  expect(others()).toHaveLength(2);
});

test("when the holder is deleted and the Lane is never told, it finds out within a minute", async () => {
  const { world, holder, others } = await line();
  await world.until("08:05:30");
  // It dies with the erasure stored and its farewells unsent.
  holder.stub.remove(holder.name, ADMIN).catch(() => {});
  holder.object.crashInNextTurn({ isLost: false });
  await world.until("08:05:31");
  expect(others()).toEqual([]);
  await world.until("08:06:01");
  expect(others()).toHaveLength(2);
});

test("a holder keeps the key through a crash, until its run times out", async () => {
  const { world, others } = await line();
  await world.downUntil("08:10");
  await world.until("09:01");
  expect(others()).toEqual(["09:00:00.001", "09:00:00.002"]);
});

test("a Lane that loses its alarm is woken by those who wait", async () => {
  const { world, finish, others } = await line();
  await finish();
  world.runtime.object("lane", "agent/gpu").alarm.lose();
  await world.until("08:20");
  expect(others()).toEqual(["08:16", "08:16:00.001"]);
});

test("once the key is taken away, a run that still gets a slot counts against the subscription's own limit", async () => {
  const world = new World();
  const fields = { cron: "0 * * * *", target: { type: "engine" }, overlap: "queue-all", catchUp: "all" };
  const onStart = () => ({ report: { status: "running" } });
  const job = await world.register({ ...fields, concurrencyKey: "gpu" }, { onStart });
  await world.downUntil("09:30");
  await job.trigger();
  await job.edit({ concurrencyKey: null });
  await job.report(job.target.deliveries[0].runId, { status: "completed" });
  await world.until("09:31");
  expect(await job.history()).toEqual(["08:00 completed", "09:00 queued", "09:30 running"]);
});

test("a holder that waits for a person while others wait for its slot raises one alert", async () => {
  const { world, holder } = await line();
  await holder.report(holder.target.deliveries[0].runId, { status: "waiting" });
  await world.until("08:30");
  expect(world.alerts).toMatchObject([{ type: "subscription.waiting", subscription: holder.name.id }]);
});

test.each([null, "gpu"])(
  "with the key %s, a gate is not asked while the run that it started is at work",
  async (key) => {
    const world = new World();
    const gate = { url: "https://gate.example.com/" };
    const fields = { cron: "* * * * *", overlap: "queue-all", timeoutSeconds: 600, gate, concurrencyKey: key };
    const hasMail = () => ({ fire: world.now >= world.instant("08:00") && world.now < world.instant("08:03:30") });
    const job = await world.register(fields, { onGate: hasMail, onStart: () => ({ afterMs: 210_000 }) });
    await world.until("08:30");
    expect(job.target.deliveries).toHaveLength(1);
  },
);

test.each([null, "old"])(
  "a change of key from %s lets no run out beside one that the new line never saw",
  async (key) => {
    const world = new World();
    const fields = { cron: "0 0 1 1 *", target: { type: "engine" }, overlap: "queue-all", concurrencyKey: key };
    const job = await world.register(fields, { onStart: () => ({ report: { status: "running" } }) });
    const first = await job.trigger();
    await world.advance(1000);
    await job.edit({ concurrencyKey: "new" });
    await job.trigger();
    await world.advance(60_000);
    expect(job.target.deliveries).toHaveLength(1);
    await job.report(first.id, { status: "completed" });
    await world.advance(1000);
    expect(job.target.deliveries).toHaveLength(2);
  },
);
