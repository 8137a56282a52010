import { expect, test } from "vitest";
import { HOUR, World } from "../world.ts";

const ENGINE = { target: { type: "engine" } };
const completing = (report) => ({ onStart: (delivery) => ({ report: { status: "completed", ...report(delivery) } }) });

test("a day's budget ends at midnight in the subscription's zone, also on a day of 23 hours", async () => {
  const world = new World("2027-03-27T22:30");
  const job = await world.register({ cron: "0 * * * *", timezone: "Europe/Paris", budget: { per: "day", runs: 2 } });
  await world.until("2027-03-29T12:00");
  expect(job.sent).toEqual(["23:00", "2027-03-28T00:00", "2027-03-28T22:00", "2027-03-28T23:00"]);
  expect(world.alerts.map(({ type }) => type)).toEqual(Array(2).fill("subscription.budget_spent"));
});

test("a month's budget is summed from reports, and ends with the local month", async () => {
  const world = new World("2027-01-28T00:00");
  const fields = { ...ENGINE, cron: "0 8 * * *", timezone: "Asia/Tokyo", budget: { per: "month", usd: 1 } };
  const job = await world.register(
    fields,
    completing(() => ({ usage: { usd: 0.5 } })),
  );
  await world.until("2027-02-01T00:00");
  expect(await job.history()).toEqual([
    "23:00 completed",
    "2027-01-29T23:00 completed",
    "2027-01-30T23:00 skipped budget",
    "2027-01-31T23:00 completed",
  ]);
});

test.each([
  ["10:20", ["08:00", "10:20", "11:00"]],
  ["08:01", ["08:00", "08:10", "09:00", "10:00", "11:00"]],
  ["23:00", ["08:00", "10:30", "11:00"]],
])("a run that asks for %s next gives the ticks %j", async (wish, ticks) => {
  const world = new World();
  const nextRunAt = world.iso(wish);
  const fields = { ...ENGINE, cron: "0 * * * *", pacing: { minSeconds: 600, maxSeconds: 9000 } };
  const job = await world.register(
    fields,
    completing(({ previous }) => !previous && { nextRunAt, result: { nextRunAt } }),
  );
  await world.until("11:30");
  expect(job.sent).toEqual(ticks);
});

test("a tick that is due when a run sets a new pace is on record", async () => {
  const world = new World();
  const fields = { ...ENGINE, cron: "0 * * * *", jitterSeconds: 3000, pacing: { minSeconds: 60, maxSeconds: 86_400 } };
  const job = await world.register(fields, { onStart: () => ({ report: { status: "running" } }) });
  await world.until("09:00");
  const [{ id }] = await job.runs();
  const nextRunAt = world.iso("13:00");
  await job.report(id, { status: "completed", nextRunAt, result: { nextRunAt } });
  await world.advance(3 * HOUR);
  expect(await job.history()).toEqual(["08:00 completed", "09:00 missed schedule_changed"]);
});

test.each([
  ["07:45", ["07:30", "07:45", "08:00", "09:00"]],
  ["09:20", ["07:30", "08:00", "09:00"]],
])("a trigger that asks for %s next costs the schedule no tick", async (wish, ticks) => {
  const world = new World();
  const nextRunAt = world.iso(wish);
  const fields = { ...ENGINE, cron: "0 * * * *", pacing: { minSeconds: 60, maxSeconds: 86_400 } };
  const job = await world.register(
    fields,
    completing(({ previous }) => !previous && { nextRunAt, result: { nextRunAt } }),
  );
  await job.trigger();
  await world.until("09:30");
  expect(job.sent).toEqual(ticks);
});

test("a run that asks for a time past the end is the last, unless the end moves", async () => {
  const world = new World();
  const nextRunAt = world.iso("12:20");
  const pacing = { minSeconds: 60, maxSeconds: 86_400 };
  const job = await world.register(
    { ...ENGINE, cron: "0 * * * *", endAt: world.iso("11:00"), pacing },
    completing(({ previous }) => !previous && { nextRunAt, result: { nextRunAt } }),
  );
  await world.until("08:30");
  await job.edit({ name: "Renamed" });
  await world.until("11:30");
  expect([job.sent, (await job.read()).state]).toEqual([["08:00"], "finished"]);
  await job.edit({ endAt: null });
  await world.until("13:30");
  expect(job.sent).toEqual(["08:00", "12:20", "13:00"]);
});

test("a one-shot that has used up maxRuns fires at the new time that it is given", async () => {
  const world = new World();
  const job = await world.register({ at: world.iso("08:00"), maxRuns: 1 });
  await world.until("08:30");
  await job.edit({ at: world.iso("09:00") });
  await world.until("09:30");
  expect(job.sent).toEqual(["08:00", "09:00"]);
});

test("ticks that the gate turns away do not use up maxRuns", async () => {
  const world = new World();
  const fields = { cron: "0 * * * *", maxRuns: 2, gate: { url: "https://gate.example.com/" } };
  const job = await world.register(fields, { onGate: () => ({ fire: world.now >= world.instant("10:00") }) });
  await world.until("15:00");
  expect(await job.history()).toEqual([
    "08:00 skipped gate",
    "09:00 skipped gate",
    "10:00 completed",
    "11:00 completed",
  ]);
});
