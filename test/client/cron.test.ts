import { expect, test } from "vitest";
import { cron, cronChannel } from "../../src/client/index.ts";
import { startBelfry } from "../support/belfry.ts";

test.each([
  ["61 * * * *", {}, /^cron: .*61/],
  ["0 0 30 2 *", {}, /never fires/],
  ["@daily", { timezone: "Mars/Olympus" }, /^timezone: /],
  ["@daily", { overlap: "queue" }, /^overlap: /],
  ["@daily", { timeZone: "UTC" }, /Did you mean "timezone"/],
  ["@daily", { id: ".." }, /^id: /],
])("cron.on(%j, %j) throws at once", (expression, options, message) => {
  expect(() => cron.on(expression, options)).toThrow(message);
});

test("a deployment takes up the subscriptions of its own channel alone", async ({ onTestFinished }) => {
  const belfry = await startBelfry({ CHANNEL: "cron-eu" });
  onTestFinished(belfry.stop);
  const eu = cronChannel({ name: "cron-eu" });
  const declared = await belfry.client.declare("digest", {
    defaults: { target: { url: belfry.url }, enabled: false },
    subscriptions: [cron.on("0 7 * * *"), eu.on("0  8 * * *", { timezone: "Europe/Berlin" })],
  });
  expect(declared).toMatchObject({ created: ["cron:0 8 * * *"], rejected: [] });
});
