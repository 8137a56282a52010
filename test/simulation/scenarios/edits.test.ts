import { expect, test } from "vitest";
import { World } from "../world.ts";

const HOURLY = { cron: "0 * * * *" };

/** A subscription whose 08:05 tick is overdue, at 08:10. */
async function overdue(fields = {}) {
  const world = new World();
  const job = await world.register({ cron: "5,7 * * * *", exclude: ["7 * * * *"], ...fields });
  await world.until("08:01");
  job.object.alarm.lose();
  await world.until("08:10");
  return { world, job };
}

test.each([0, 600])("50 registrations around a tick with %i s of jitter leave one run", async (jitterSeconds) => {
  const world = new World();
  const fields = { ...HOURLY, jitterSeconds };
  const job = await world.register(fields);
  for (const time of ["07:59:59", "07:59:59.999", "08:00", "08:00:00.001", "08:00:20"]) {
    await world.until(time);
    await world.settle(Promise.all(Array.from({ length: 10 }, () => job.stub.define(job.request(fields)))));
  }
  await world.until("08:30");
  expect(await job.history()).toEqual(["08:00 completed"]);
  expect(job.sent).toHaveLength(1);
});

test("a pause for a weekend replays nothing, and the next tick fires", async () => {
  const world = new World("2027-01-08T17:30");
  const job = await world.register({ ...HOURLY, catchUp: "all" });
  await job.pause();
  await world.until("2027-01-11T08:30");
  await job.resume();
  await world.until("2027-01-11T09:30");
  expect(await job.history()).toEqual(["2027-01-11T09:00 completed"]);
});

test.each([
  [{ name: "Renamed" }, "08:05 completed"],
  [{ endAt: "2027-02-01T00:00:00Z" }, "08:05 completed"],
  [{ enabled: false }, "08:05 missed paused"],
  [{ cron: "6 * * * *" }, "08:05 missed schedule_changed"],
  [{ exclude: ["5 * * * *"] }, "08:05 missed schedule_changed"],
  [{ exclude: [] }, "08:05 missed schedule_changed"],
  [{ endAt: "2027-01-04T08:00:00Z" }, "08:05 missed schedule_changed"],
])("the edit %j leaves an overdue tick as %s, and brings none back", async (patch, row) => {
  const { world, job } = await overdue({ catchUp: "all" });
  await job.edit(patch);
  await world.until("09:00");
  expect(await job.history()).toEqual([row]);
});

test("a subscription that is deleted and registered again starts afresh, whatever the old one hears", async () => {
  const world = new World();
  const fields = { ...HOURLY, timeoutSeconds: 840 };
  const job = await world.register(fields, { onStart: () => ({ status: 410, afterMs: 900 }) });
  await world.until("08:00:00.100");
  await job.delete();
  job.target.onStart = () => {};
  await job.put(fields);
  await world.until("09:30");
  expect(await job.history()).toEqual(["09:00 completed"]);
  expect(await job.read()).toMatchObject({ state: "active", counters: { runs: 1 } });
});

test("a run from before maxRuns was lifted does not add to a later maxRuns", async () => {
  const world = new World();
  const fields = { ...HOURLY, target: { type: "engine" }, timeoutSeconds: null, overlap: "queue-all", maxRuns: 5 };
  const job = await world.register(fields, { onStart: () => ({ report: { status: "running" } }) });
  await world.until("09:30");
  await job.edit({ maxRuns: null });
  await job.edit({ maxRuns: 1 });
  await world.until("10:30");
  await job.cancel((await job.runs())[1].id);
  await world.until("12:30");
  expect(await job.history()).toEqual(["08:00 running", "09:00 cancelled requested", "10:00 queued"]);
});

test("taking a gate away while it is being asked sets nothing spinning", async () => {
  const world = new World("2027-01-04T07:59:59");
  const fields = { ...HOURLY, overlap: "replace", gate: { url: "https://gate.example.com/" } };
  const onStart = ({ schedule }) => schedule.manual && { status: 500, retryAfter: "5" };
  const job = await world.register(fields, { onStart, onGate: () => ({ afterMs: 8000 }) });
  await job.trigger();
  await world.until("08:00:01");
  await job.edit({ gate: null });
  await world.until("08:01");
  expect(await job.history()).toEqual(["07:59:59 cancelled replaced", "08:00 completed"]);
  expect(job.object.usage.requests).toBeLessThan(20);
});

test("an instant that has just passed is not due when the same edit disables the subscription", async () => {
  const world = new World();
  const job = await world.register(HOURLY);
  await job.edit({ at: world.iso("07:29"), enabled: false });
  await job.resume();
  await world.until("09:00");
  expect(await job.history()).toEqual([]);
});

test("a secret that an edit has replaced stays out of the answer to a run that left with it", async () => {
  const world = new World();
  const report = { status: "failed", error: "No open-sesame at /hooks/old-path", logs: ["Got open-sesame"] };
  const target = { type: "engine", url: "https://target.example.com/hooks/old-path", headers: { key: "open-sesame" } };
  const job = await world.register({ cron: "0 8 * * *", target }, { onStart: () => ({ afterMs: 5000, report }) });
  await world.until("08:00:01");
  await job.edit({ target: { url: "https://target.example.com/hooks/new-path", headers: { key: "another-secret" } } });
  await world.until("08:01");
  expect(await job.runs()).toMatchObject([{ error: "No [redacted] at [redacted]", logs: ["Got [redacted]"] }]);
});

test("a resume says who ended which pause, and one that ends none changes nothing", async () => {
  const world = new World();
  const job = await world.register({ cron: "0 8 * * *" });
  await job.pause();
  await world.until("09:00");
  await job.resume();
  await world.until("10:00");
  const { lastResume } = await job.resume();
  expect(lastResume).toMatchObject({ at: world.iso("09:00"), by: "admin", pause: { at: world.iso("07:30") } });
});

test("the last failure outlasts a skip, and goes with the recovery", async () => {
  const world = new World();
  const statuses = ["failed", "running"];
  const onStart = () => ({ report: { status: statuses.shift(), error: "No mailbox" } });
  const job = await world.register(
    { cron: "0 * * * *", target: { type: "engine" }, timeoutSeconds: null },
    { onStart },
  );
  await world.until("10:30");
  expect(await job.read()).toMatchObject({ lastRun: { status: "skipped" }, lastFailure: { error: "No mailbox" } });
  await job.report(job.target.deliveries[1].runId, { status: "completed" });
  expect((await job.read()).lastFailure).toBe(null);
});

test.each(["0  8 * * 1-5", "0 8 ? * mon-fri", "0 0 8 * * 1,2,3,4,5", "CRON_TZ=UTC 00 08 * * 1-5"])(
  "writing the same schedule as %j keeps a tick that is due",
  async (cron) => {
    const world = new World();
    const job = await world.register({ cron: "0 8 * * 1-5", jitterSeconds: 1800 });
    await world.until("08:00");
    await job.edit({ cron });
    await world.until("09:00");
    expect(await job.history()).toEqual(["08:00 completed"]);
  },
);
