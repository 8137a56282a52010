import { expect, test } from "vitest";
import { subscriptionPath } from "../support/belfry.ts";
import { useScene } from "../support/scene.ts";

const scene = useScene();
const DAILY = { cron: "0 0 * * *", enabled: false };

async function boundKey(agent = scene.newAgent()) {
  const target = { url: `${scene.receiver.origin}/any` };
  const request = { name: "agent", access: "write", agent, target, minIntervalSeconds: 3600 };
  const { key: token } = (await scene.api("POST", "/v1/keys", request)).body;
  const call = (method, id, body?, suffix = "") =>
    scene.api(method, subscriptionPath(agent, id) + suffix, body, { token });
  return { agent, token, call };
}

test("a key with an interval cannot get round it by deleting, registering and triggering again", async () => {
  const { call } = await boundKey();
  const statuses = [];
  for (let round = 0; round < 11; round++) {
    statuses.push((await call("PUT", "job", DAILY)).status, (await call("POST", "job", {}, "/trigger")).status);
    await call("DELETE", "job");
  }
  expect(statuses).toEqual([...Array(10).fill([201, 200]).flat(), 429, 429]);
});

test("its refused requests cost it nothing", async () => {
  const { call } = await boundKey();
  for (let round = 0; round < 25; round++) expect((await call("PUT", "job", { cron: "* * * * *" })).status).toBe(403);
  expect((await call("PUT", "job", DAILY)).status).toBe(201);
});

test("it cannot get round it with many subscriptions, and can still edit those that it has", async () => {
  const first = await boundKey();
  await Promise.all(Array.from({ length: 20 }, (_, n) => first.call("PUT", `job-${n}`, DAILY)));
  const { call, agent, token } = await boundKey(first.agent);
  expect((await call("PUT", "one-more", DAILY)).body.detail).toContain("may keep 20 subscriptions");
  expect((await call("PUT", "job-0", { ...DAILY, name: "edited" })).status).toBe(200);
  expect((await scene.api("PUT", `/v1/agents/${agent}`, { subscriptions: [] }, { token })).status).toBe(403);
});

test("it cannot be made without an agent, since it could then use many", async () => {
  const { body } = await scene.api("POST", "/v1/keys", { name: "agent", access: "write", minIntervalSeconds: 60 });
  expect(body.errors).toMatchObject([{ field: "agent" }]);
});

test("a key with a new header for the same target takes over what the old key made", async () => {
  const agent = scene.newAgent();
  const endpoint = scene.receiver.endpoint();
  const create = (value) =>
    scene.api("POST", "/v1/keys", {
      name: "agent",
      access: "write",
      target: { url: endpoint.url, headers: { authorization: value } },
    });
  const path = subscriptionPath(agent, "job");
  await scene.api("PUT", path, DAILY, { token: (await create("Bearer old")).body.key });
  const token = (await create("Bearer new")).body.key;
  expect((await scene.api("PATCH", path, { name: "edited" }, { token })).status).toBe(200);
  const stored = await scene.api("GET", `/v1/subscriptions?agent=${agent}&secrets=true`);
  expect(stored.body.subscriptions[0].target.headers).toEqual({ authorization: "Bearer new" });

  expect((await create("[redacted]")).body.errors).toMatchObject([{ field: "target.headers.authorization" }]);
});
