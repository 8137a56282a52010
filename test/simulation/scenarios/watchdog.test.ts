import { expect, test } from "vitest";
import { DAY, HOUR, MINUTE, World } from "../world.ts";

/** How many times each of so many idle subscriptions is checked in a day. */
async function checksInADay(subscriptions) {
  const world = new World();
  const jobs = [];
  while (jobs.length < subscriptions) jobs.push(await world.register({ at: "2099-01-01T00:00:00Z" }));
  await world.advance(MINUTE);
  for (const { object } of jobs) object.usage.requests = 0;
  await world.advance(DAY);
  world.runtime.close();
  return jobs.map(({ object }) => object.usage.requests);
}

test("a few subscriptions are each checked every 15 minutes", async () => {
  expect(await checksInADay(5)).toEqual([96, 96, 96, 96, 96]);
});

test("hundreds share about 5,000 checks a day", async () => {
  const total = (await checksInADay(300)).reduce((sum, checks) => sum + checks);
  expect(Math.abs(total - 5000)).toBeLessThan(100);
});

test("thousands are each checked at least twice a day", async () => {
  const checks = await checksInADay(2600);
  expect(Math.min(...checks)).toBe(2);
  expect(Math.max(...checks)).toBeLessThanOrEqual(3);
});

test("a Cron Trigger that comes twice checks nobody twice", async () => {
  const world = new World();
  const { object } = await world.register({ at: "2099-01-01T00:00:00Z" });
  await world.until("07:46");
  const { requests } = object.usage;
  await world.settle(world.runtime.sweep());
  expect(object.usage.requests).toBe(requests);
});

test("a damaged subscription is reported and stays listed, and the others go on", async () => {
  const world = new World();
  const [damaged, sound] = [await world.register({ cron: "0 * * * *" }), await world.register({ cron: "0 * * * *" })];
  await world.advance(MINUTE);
  damaged.object.witness = null;
  damaged.object.storage.sql("UPDATE parts SET json = '{' WHERE name = 'state'");
  damaged.object.crash();
  await world.advance(HOUR);

  await expect(damaged.read()).rejects.toThrow(/^broken: .*Register the subscription again/);
  expect(world.runtime.logs).toContainEqual({ event: "subscription.broken", agent: "agent", subscription: "job-1" });
  expect(world.runtime.oracle.listingOf(damaged.name)).toBeDefined();
  expect([damaged.sent, sound.sent]).toEqual([[], ["08:00"]]);
});
