import { expect, test } from "vitest";
import { HOUR, MINUTE, SECOND, World } from "../world.ts";

test("a long backfill runs in order, and every live tick runs in its own minute", async () => {
  const world = new World();
  const job = await world.register({ cron: "* * * * *" }, { onStart: () => ({ afterMs: 14 * SECOND }) });
  await job.backfill("02:00", "06:59");
  await world.advance(2 * HOUR);

  const { deliveries } = job.target;
  const tickOf = ({ schedule }) => Date.parse(schedule.scheduledAt);
  const backfilled = deliveries.filter(({ schedule }) => schedule.manual).map(tickOf);
  const live = deliveries.filter(({ schedule }) => !schedule.manual);
  expect(backfilled).toEqual(Array.from({ length: 300 }, (_, minutes) => world.instant("02:00") + minutes * MINUTE));
  expect(live).toHaveLength(120);
  expect(Math.max(...live.map((delivery) => delivery.sentAt - tickOf(delivery)))).toBeLessThanOrEqual(14 * SECOND);
});

test("a backfill runs what an outage missed and nothing else, also across a crash", async () => {
  const world = new World();
  const job = await world.register({ cron: "0 * * * *" }, { onStart: () => ({ afterMs: MINUTE }) });
  await world.until("08:30");
  await world.downUntil("11:30");
  await world.until("11:40");
  await job.backfill("08:00", "11:00");
  await world.until("11:40:30");
  await world.downUntil("11:45");
  await world.until("11:59");
  expect(job.sent).toEqual(["08:00", "11:00 at 11:30", "09:00 at 11:40", "09:00 at 11:45", "10:00 at 11:46"]);
});

test("a backfill that has spent the budget goes on in the next period", async () => {
  const world = new World();
  const job = await world.register({ cron: "0 1-3 4 1 *", budget: { per: "day", runs: 2 } });
  await job.backfill("00:00", "07:00");
  await world.until("2027-01-05T12:00");
  expect(job.sent).toEqual(["01:00 at 07:30", "02:00 at 07:30", "03:00 at 2027-01-05T00:00"]);
});

test("gated ticks that wait behind a backfill stay within the limit on active runs", async () => {
  const world = new World();
  const fields = { everySeconds: 1, overlap: "replace", gate: { url: "https://gate.example.com/" } };
  const job = await world.register(fields, { onStart: () => ({ afterMs: 4 * MINUTE }) });
  await job.backfill("07:29", "07:29");
  await world.advance(2 * MINUTE);
  expect(await job.read()).toMatchObject({ activeRuns: 100, lastRun: { reason: "too_many_active" } });
});

test("a backfill that stands still for weeks does not repeat the ticks that have aged out of the history", async () => {
  const world = new World();
  const job = await world.register({ cron: "0 8 * * *" });
  await job.pause();
  await world.until("2027-01-05T12:00");
  await job.resume();
  await world.until("2027-02-02T12:00");
  await job.edit({ budget: { per: "month", runs: 1 } });
  await job.backfill("2027-01-04T08:00", "2027-01-20T08:00");
  await world.until("2027-03-02T12:00");
  await job.edit({ budget: null });
  await world.advance(HOUR);

  const backfilled = job.target.deliveries.filter(({ schedule }) => schedule.manual);
  expect(backfilled.map(({ schedule }) => schedule.scheduledAt.slice(0, 10))).toEqual(["2027-01-04", "2027-01-05"]);
  expect((await job.read()).backfill).toBe(null);
});

test.each([
  ["run_once", ["10:00"]],
  ["all", ["08:00", "09:00", "10:00"]],
])("ticks that wait behind a backfill whose target is down follow the catch-up policy %s", async (catchUp, wanted) => {
  const world = new World();
  const onStart = () => (world.now < world.instant("10:30") ? { status: 503 } : {});
  const job = await world.register({ cron: "0 * * * *", catchUp }, { onStart });
  await job.backfill("07:00", "07:00");
  await world.until("10:59");
  const completed = (await job.runs()).filter(({ status }) => status === "completed");
  expect(completed.map(({ scheduledAt }) => world.brief(scheduledAt))).toEqual(["07:00", ...wanted]);
});

test.each([
  [{ runs: 4 }, {}],
  [{ usd: 2 }, { usage: { usd: 0.5 } }],
])("a backfill leaves the live ticks their share of the budget %j, and says that it waits", async (amount, extras) => {
  const world = new World();
  const fields = { target: { type: "engine" }, cron: "0 10,20 * * *", budget: { per: "day", ...amount } };
  const job = await world.register(fields, { onStart: () => ({ report: { status: "completed", ...extras } }) });
  await job.backfill("2027-01-01T00:00", "07:00");
  await world.until("09:00");
  expect(world.alerts).toMatchObject([{ type: "subscription.budget_spent", text: expect.stringContaining("4 ticks") }]);
  await world.until("2027-01-06T23:00");
  expect(await job.read()).toMatchObject({ backfill: null, counters: { completed: 12, skipped: 0 } });
  expect(world.alerts).toHaveLength(1);
});

test.each([true, false])("failures that stop a backfill say how much is left, with enabled %s", async (enabled) => {
  const world = new World();
  const fields = { cron: "0 * * * *", pauseAfterFailures: 2, enabled };
  const job = await world.register(fields, { onStart: () => ({ status: 400 }) });
  await job.backfill("00:00", "07:00");
  await world.advance(MINUTE);
  expect(world.alerts.at(-1)).toMatchObject({ type: "subscription.paused", text: expect.stringContaining("6 ticks") });
});

test("running an old tick does not set `previous` back", async () => {
  const world = new World();
  const job = await world.register({ cron: "0 * * * *" });
  await world.until("08:30");
  await job.backfill("05:00", "05:00");
  await world.advance(MINUTE);
  await job.trigger({ scheduledAt: world.iso("06:00") });
  await world.until("09:30");
  expect(job.target.deliveries.at(-1).previous.scheduledAt).toBe(world.iso("08:00"));
});
