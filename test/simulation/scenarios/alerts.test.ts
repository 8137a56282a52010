import { expect, test } from "vitest";
import { HOUR, World } from "../world.ts";

const EVERY_MINUTE = { cron: "* * * * *" };
const typesOf = ({ alerts }) => alerts.map(({ type }) => type.replace("subscription.", ""));
const failingUntil = (world, time) => ({ onStart: () => ({ status: world.now < world.instant(time) ? 400 : 200 }) });

test("a subscription that fails every minute for hours sends one alert and one recovery", async () => {
  const world = new World();
  const job = await world.register(EVERY_MINUTE, failingUntil(world, "12:00"));
  await world.until("13:00");
  expect((await job.read()).counters.failed).toBe(269);
  expect(typesOf(world)).toEqual(["failing", "recovered"]);
});

test("300 subscriptions that fail together send five alerts and a summary of the rest", async () => {
  const world = new World();
  const failing = { onStart: () => ({ status: 400 }) };
  for (let count = 0; count < 300; count++) await world.register({ cron: "0 8 * * *" }, failing);
  await world.until("09:00");
  expect(typesOf(world)).toEqual([...Array(5).fill("failing"), "summary"]);
  expect(world.alerts.at(-1).count).toBe(295);
});

// These go straight to the Notifier, since 10,000 subscriptions' databases would take gigabytes.
test("the alerts of 10,000 that fail within ten minutes become a handful, which count them all", async () => {
  const world = new World();
  const { peers, settings } = world.runtime;
  for (let count = 0; count < 10_000; count++) {
    const name = { agent: "agent", subscription: `job-${count}`, link: "https://belfry.example.com/subscription" };
    const alert = { id: `evt_${count}`, type: "subscription.failing", ...name };
    world.runtime.clock.after(count * 60, () => peers.notifier(settings.notifyUrl).post(settings.notifyUrl, alert));
  }
  await world.advance(HOUR);
  expect(world.alerts.length).toBeLessThanOrEqual(10);
  expect(world.alerts.reduce((total, { count = 1 }) => total + count, 0)).toBe(10_000);
  expect(world.alerts.at(-1).link).toBe("https://belfry.example.com/");
});

test("an outage of Belfry's own is reported as missed ticks, once", async () => {
  const world = new World();
  await world.register(EVERY_MINUTE);
  await world.downUntil("09:30");
  await world.advance(HOUR);
  expect(world.alerts.map(({ text }) => text)).toEqual([expect.stringContaining("agent/job-1 missed 119 ticks")]);
});

test("alerts wait, in order, for a notify URL that is down", async () => {
  const world = new World();
  world.runtime.inbox.onAlert = () => ({ status: world.now < world.instant("10:00") ? 503 : 200 });
  await world.register({ cron: "0 * * * *" }, failingUntil(world, "08:30"));
  await world.until("09:10");
  await world.downUntil("09:30");
  await world.until("10:20");
  expect(typesOf(world)).toEqual(["failing", "recovered"]);
});

test("a recovery does not overtake a failure that could not be handed over at once", async () => {
  const world = new World();
  const notifier = world.runtime.object("notifier", world.runtime.settings.notifyUrl);
  await world.register({ everySeconds: 1 }, failingUntil(world, "07:30:02"));
  notifier.crashInNextTurn({ isLost: true });
  await world.until("07:31");
  expect(typesOf(world)).toEqual(["failing", "recovered"]);
});

test("an alert still goes out when its Notifier's alarm is lost", async () => {
  const world = new World();
  await world.register(EVERY_MINUTE, failingUntil(world, "12:00"));
  await world.until("07:31");
  world.runtime.object("notifier", world.runtime.settings.notifyUrl).alarm.lose();
  await world.until("07:45");
  expect(world.alerts).toEqual([]);
  await world.until("07:47");
  expect(typesOf(world)).toEqual(["failing"]);
});

test("a gate that fails and mends is no recovery for a target that was already failing", async () => {
  const world = new World();
  const answers = [{ fire: true }, { status: 500 }];
  const target = { onStart: () => ({ status: 401 }), onGate: () => answers.shift() ?? { fire: false } };
  const job = await world.register({ cron: "0 * * * *", gate: { url: "https://gate.example.com/" } }, target);
  await world.until("10:30");
  expect(await job.history()).toEqual(["08:00 failed http_error", "09:00 failed gate", "10:00 skipped gate"]);
  expect(typesOf(world)).toEqual(["failing"]);
});
