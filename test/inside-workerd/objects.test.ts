import {
  createExecutionContext,
  evictDurableObject,
  runInDurableObject,
  waitOnExecutionContext,
} from "cloudflare:test";
import { env, exports } from "cloudflare:workers";
import { expect, test } from "vitest";
import worker from "../../src/index.ts";

// Inside workerd, where a test can reach into an object's storage. No tick comes, so the target is never called.
const DEFINITION = {
  cron: "0 0 29 2 *",
  target: { url: "http://127.0.0.1:9/", headers: { "x-key": "a-secret-value" } },
};

async function api(method, path, body?) {
  const headers = { authorization: `Bearer ${env.BELFRY_TOKEN}` };
  const response = await exports.default.fetch(`https://belfry.example.com/v1${path}`, {
    method,
    headers,
    body: JSON.stringify(body),
  });
  return { status: response.status, body: response.status === 204 ? null : await response.json() };
}

const objectOf = (name) => exports.Subscription.getByName(name);
const inStorage = (name, work) => runInDurableObject(objectOf(name), (_, { storage }) => work(storage));
const tablesOf = (storage) => storage.sql.exec("SELECT name FROM sqlite_master WHERE name NOT GLOB '_*'").toArray();

test("a look-up of an unknown name stores nothing, and a deleted subscription leaves nothing", async () => {
  const path = "/agents/a/subscriptions/unknown";
  for (const [method, suffix] of [
    ["GET", ""],
    ["GET", "/runs"],
    ["POST", "/trigger"],
    ["POST", "/pause"],
    ["PATCH", ""],
    ["DELETE", ""],
  ]) {
    expect((await api(method, path + suffix)).status).toBe(404);
  }
  expect((await api("PUT", path, { cron: "nonsense" })).status).toBe(400);
  expect(await inStorage("a/unknown", tablesOf)).toEqual([]);

  await api("PUT", path, DEFINITION);
  expect(await inStorage("a/unknown", tablesOf)).not.toEqual([]);
  await api("DELETE", path);
  expect(await inStorage("a/unknown", async (storage) => [tablesOf(storage), await storage.getAlarm()])).toEqual([
    [],
    null,
  ]);
});

test("the Cron Trigger sets a lost alarm again, shortly before a tick that is years away", async () => {
  const { body } = await api("PUT", "/agents/b/subscriptions/leap", DEFINITION);
  await inStorage("b/leap", (storage) => storage.deleteAlarm());

  const context = createExecutionContext();
  await worker.scheduled({}, env, context);
  await waitOnExecutionContext(context);
  const lead = Date.parse(body.nextRunAt) - (await inStorage("b/leap", (storage) => storage.getAlarm()));
  expect(lead).toBeGreaterThan(0);
  expect(lead).toBeLessThan(10_000);
});

test.for([
  ["cut off", "UPDATE parts SET json = substr(json, 1, length(json) - 9) WHERE name = 'definition'"],
  ["reshaped", "UPDATE parts SET json = '{}' WHERE name = 'state'"],
  ["missing", "DELETE FROM parts WHERE name = 'definition'"],
])("a subscription whose row is %s is shown as broken, spares the others, and can be mended", async ([id, damage]) => {
  const agent = id.replace(" ", "-");
  const path = `/agents/${agent}/subscriptions`;
  await Promise.all(["bad", "good"].map((name) => api("PUT", `${path}/${name}`, DEFINITION)));
  await inStorage(`${agent}/bad`, (storage) => void storage.sql.exec(damage));
  await evictDurableObject(objectOf(`${agent}/bad`));

  const { body: page } = await api("GET", `/subscriptions?agent=${agent}`);
  expect(page).toMatchObject({
    subscriptions: [{ id: "good" }],
    broken: [{ id: "bad", error: expect.stringContaining("damaged") }],
  });
  expect((await api("GET", `${path}/bad`)).body.code).toBe("broken");
  expect((await api("PUT", `${path}/bad`, DEFINITION)).body.state).toBe("active");
  expect((await api("GET", `/agents/${agent}`)).body.subscriptions).toBe(2);
});
