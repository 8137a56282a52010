import { expect, onTestFinished, test } from "vitest";
import { startMeteredBelfry } from "../support/metered.ts";
import { startReceiver } from "../support/receiver.ts";
import { FAR_OFF, until } from "../support/scene.ts";

test("an ordinary tick is one request and four written rows, whatever the length of the history", async () => {
  const [belfry, receiver] = await Promise.all([startMeteredBelfry(), startReceiver()]);
  onTestFinished(() => Promise.all([belfry.stop(), receiver.stop()]));
  const target = { url: receiver.endpoint().url };
  const histories = { short: 10, long: 20_000 };
  for (const [id, kept] of Object.entries(histories)) {
    await belfry.client.putSubscription(
      { agent: "a", id },
      { cron: "*/2 * * * * *", timezone: "Europe/Paris", target },
    );
    await belfry.age({ agent: "a", id }, { expired: 100, kept });
  }
  await belfry.client.putSubscription({ agent: "a", id: "idle" }, { ...FAR_OFF, target });

  // The first lead is longer than this interval, so the first handler serves several ticks. Those after it serve one.
  const steady = (id) =>
    belfry
      .requests()
      .filter(({ name, call }) => name === `a/${id}` && call === "alarm")
      .slice(2, 5);
  await until(
    () => [steady("short"), steady("long")],
    (both) => both.every((alarms) => alarms.length === 3),
  );

  // The least of three, since a stall of the machine lengthens a lead, which joins two ticks in one handler.
  const least = (id, field) => Math.min(...steady(id).map((alarm) => alarm[field]));
  expect([least("short", "rowsWritten"), least("long", "rowsWritten")]).toEqual([4, 4]);
  expect(least("long", "rowsRead")).toBe(least("short", "rowsRead"));

  const since = Math.max(steady("short")[0].at, steady("long")[0].at);
  const others = belfry
    .requests()
    .filter(({ at, name, call }) => at > since && (call !== "alarm" || name === "a/idle"));
  expect(others).toEqual([]);
}, 90_000);
