// After adding a migration: node test/objects/write-fixture.ts <number of the new format>
import { writeFileSync } from "node:fs";
import { belfryOver } from "./in-process.ts";

const NOON = Date.parse("2027-01-04T12:00:00Z");
const SHOP = "/v1/agents/shop";
const url = (path) => `https://shop.example.com/${path}`;

const ANSWERS = {
  [url("done")]: () => Response.json({ sent: 3 }),
  [url("broken")]: () => new Response("No such mailbox", { status: 400 }),
  [url("down")]: () => new Response("", { status: 503 }),
  [url("engine")]: () => Response.json({ status: "waiting", executor: "a", logs: ["asked"], usage: { usd: 0.25 } }),
};
const belfry = belfryOver({}, NOON - 3 * 3_600_000 - 1, (request) => ANSWERS[request.url]());
const { api } = belfry;

const inLane = { target: { type: "engine", url: url("engine") }, concurrencyKey: "model", enabled: false };
await api("PUT", SHOP, {
  defaults: {
    cron: "0 * * * *",
    timezone: "Europe/Paris",
    target: { url: url("done"), headers: { "x-key": "a-secret-value" } },
  },
  subscriptions: [
    { id: "hourly", name: "Résumé", payload: { nested: [1, null] }, exclude: ["2027-12-25"] },
    { id: "failing", target: { url: url("broken") }, notify: { url: url("alerts") }, pauseAfterFailures: 1 },
    { id: "retrying", target: { url: url("down") }, catchUp: "all", enabled: false },
    { id: "holder", ...inLane, budget: { per: "month", usd: 5 } },
    { id: "waiter", ...inLane },
    { id: "rejected", cron: "0 25 * * *" },
  ],
});
const { key } = await api("POST", "/v1/keys", { name: "viewer", access: "read", agent: "shop" });

belfry.now = NOON - 30 * 60_000;
await belfry.ring("subscription shop/hourly");
for (const id of ["failing", "retrying", "holder", "waiter"]) await api("POST", `${SHOP}/subscriptions/${id}/trigger`);
await api("POST", `${SHOP}/subscriptions/retrying/backfill`, { from: "2027-01-03T00:00Z", to: "2027-01-03T02:00Z" });
// Inside the lead, so that the tick of noon is claimed and not yet sent.
belfry.now = NOON - 100;
await belfry.ring("subscription shop/hourly");

const { subscriptions } = await api("GET", "/v1/subscriptions");
const paths = ["/v1/subscriptions?secrets=true", "/v1/subscriptions?q=resume", "/v1/agents", "/v1/keys"];
const reads = {};
for (const path of [...paths, ...subscriptions.map(({ id }) => `${SHOP}/subscriptions/${id}/runs`)])
  reads[path] = await api("GET", path);

const { callback } = belfry.sent.find(({ body }) => body.trigger === "holder").body;
const fixture = { now: belfry.now, key, callback, reads, objects: belfry.dump() };
writeFileSync(
  new URL(`fixtures/format-${process.argv[2]}.json`, import.meta.url),
  `${JSON.stringify(fixture, null, 1)}\n`,
  { flag: "wx" },
);
process.exit();
