import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { postReport, until, useScene } from "../support/scene.ts";

const scene = useScene();
const RUNNING = () => ({ body: { status: "running" } });
const engine = (fields) => scene.subscribe({ target: { type: "engine" }, ...fields }, RUNNING);

test("200 subscriptions due at once with a limit of 5 never have 6 running, and all finish", async () => {
  let running = 0;
  let most = 0;
  const full = Promise.withResolvers();
  const { url, requests } = scene.receiver.endpoint(async () => {
    most = Math.max(most, ++running);
    if (running === 5) full.resolve();
    await full.promise;
    await delay(20);
    running--;
  });
  const defaults = {
    at: new Date(Date.now() + 3000).toISOString(),
    target: { url },
    concurrencyKey: "model",
    concurrencyLimit: 5,
  };
  const subscriptions = Array.from({ length: 200 }, (_, n) => ({ id: `customer-${n}` }));
  await scene.api("PUT", "/v1/agents/saas", { defaults, subscriptions });

  await until(
    () => requests.length,
    (count) => count >= 200,
  );
  const list = async () => (await scene.api("GET", "/v1/subscriptions?agent=saas&limit=200")).body.subscriptions;
  await until(list, (all) => all.every(({ counters }) => counters.completed === 1));
  expect(most).toBe(5);
  expect(new Set(requests.map(({ body }) => body.runId)).size).toBe(requests.length);
}, 120_000);

test("a key serves in order, holds to its lowest limit, and is freed when its holder is deleted", async () => {
  const agent = scene.newAgent();
  const shared = { agent, concurrencyKey: "db", concurrencyLimit: 3 };
  const strict = await engine({ ...shared, id: "strict", concurrencyLimit: 1 });
  const [first, second] = [await engine({ ...shared, id: "first" }), await engine({ ...shared, id: "second" })];
  await first.trigger();
  await first.received(1);
  const waiting = await second.trigger();
  expect((await second.call("GET", `/runs/${waiting.id}?wait=1`)).body).toMatchObject({
    status: "queued",
    firedAt: null,
  });
  const last = await strict.trigger();

  await first.call("DELETE", "");
  const [delivery] = await second.received(1);
  expect((await strict.run(last.id)).status).toBe("queued");
  await postReport(delivery, { status: "completed" });
  await strict.received(1);
});

test("queue-one holds one run until the active one ends, and skips the rest", async () => {
  const job = await engine({ overlap: "queue-one" });
  const runs = [await job.trigger(), await job.trigger(), await job.trigger()];
  expect(runs.map(({ status }) => status)).toEqual(["running", "queued", "skipped"]);
  await postReport((await job.received(1))[0], { status: "completed" });
  expect((await job.received(2))[1].body.runId).toBe(runs[1].id);
});

test("replace cancels the active run at its engine", async () => {
  const job = await engine({ overlap: "replace" });
  const old = await job.trigger();
  await postReport((await job.received(1))[0], { status: "running", cancelUrl: `${job.endpoint.url}/cancel` });
  expect((await job.trigger()).status).toBe("running");
  expect(await job.run(old.id)).toMatchObject({ status: "cancelled", reason: "replaced" });
  const cancel = await until(() => job.requests.find(({ path }) => path === "/cancel"), Boolean);
  expect(cancel.body.runId).toBe(old.id);
});

test("the 101st active run is a recorded skip", async () => {
  const job = await engine({ overlap: "queue-all" });
  await Promise.all(Array.from({ length: 100 }, () => job.trigger()));
  expect(await job.trigger()).toMatchObject({ status: "skipped", reason: "too_many_active" });
  expect(await job.read()).toMatchObject({ state: "active", activeRuns: 100 });
});
