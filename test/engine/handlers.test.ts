import { afterAll, test } from "vitest";
import { startBelfry } from "../support/belfry.ts";
import { RARELY, startApp } from "./app.ts";

const belfry = await startBelfry();
const apps = [];

afterAll(async () => {
  await belfry.stop();
  for (const app of apps) app.stop();
});

async function appWith(job, options = {}) {
  const app = await startApp(belfry, { job: { ...(job.everySeconds ? {} : { schedule: RARELY }), ...job } }, options);
  apps.push(app);
  return app;
}

async function firstEndedRun(app, expect, status) {
  const runs = async () => (await belfry.client.listRuns({ agent: app.agent, id: "job" }, { status })).runs;
  await expect.poll(runs).not.toEqual([]);
  await belfry.client.pause({ agent: app.agent, id: "job" });
  return (await runs()).at(-1);
}

test.concurrent("a handler gets the tick, the last result, a client and the app's own context", async ({ expect }) => {
  const seen = [];
  const handler = async (context) => {
    seen.push(context);
    return { channel: (await context.belfry.health()).channel };
  };
  const app = await appWith(
    { objective: "brief", payload: { to: "ops" }, handler },
    { context: () => ({ db: "pool" }) },
  );
  const first = await app.run();
  const second = await app.run();
  expect(first).toMatchObject({ status: "completed", result: { channel: "cron" } });
  expect(seen[0].previous).toBeNull();
  expect(seen[1]).toMatchObject({
    jobId: "job",
    runId: second.id,
    scheduledAt: new Date(second.scheduledAt),
    payload: { to: "ops" },
    objective: "brief",
    catchup: false,
    manual: true,
    context: { db: "pool" },
    previous: { scheduledAt: new Date(first.scheduledAt), result: { channel: "cron" } },
  });
});

test.concurrent("a throw fails that run alone, and keeps its log and what it spent", async ({ expect }) => {
  const handler = ({ payload, log, spend }) => {
    log("about to");
    spend({ tokens: 5 });
    if (payload.fail) throw new Error("The CRM is down, password=hunter2");
  };
  const app = await appWith({ handler });
  const failed = await app.run("job", { payload: { fail: true } });
  expect(failed).toMatchObject({ status: "failed", logs: ["about to"], usage: { tokens: 5 } });
  expect(failed.error).toMatch(/The CRM is down, password=\[redacted]\n +at /);
  expect(await app.run()).toMatchObject({ status: "completed", result: null });
});

test.concurrent("a run fails on record even if what it threw cannot be shown, and the logger throws", async ({
  expect,
}) => {
  const refuse = () => {
    throw new Error("x");
  };
  const app = await appWith({ handler: () => Promise.reject({ toJSON: refuse }) }, { logger: refuse });
  expect(await app.run()).toMatchObject({ status: "failed", error: "[unprintable]" });
});

test.concurrent("a handler can say that there was nothing to do", async ({ expect }) => {
  const app = await appWith({ handler: ({ skip }) => skip("No mail.") });
  expect(await app.run()).toMatchObject({ status: "skipped", reason: "nothing_to_do", result: "No mail." });
});

test.concurrent("the history has a line as it was written, and the app's log has it without secrets", async ({
  expect,
}) => {
  const app = await appWith({ handler: ({ log }) => log("login", { user: "ada", apiKey: "sk-1" }) });
  const run = await app.run();
  expect(run.logs).toEqual(['login {"user":"ada","apiKey":"sk-1"}']);
  expect(app.logs).toContainEqual({
    level: "info",
    cron: "job",
    runId: run.id,
    message: 'login {"user":"ada","apiKey":"[redacted]"}',
  });
});

test.concurrent("the history keeps the first 500 lines and counts the rest, while the app's log has all", async ({
  expect,
}) => {
  const handler = ({ log }) => {
    for (let line = 0; line < 2000; line++) log("item", line);
  };
  const app = await appWith({ handler });
  const { logs } = await app.run();
  expect(logs.slice(499)).toEqual(["item 499", "… 1500 more lines were not kept"]);
  expect(app.logs.filter(({ message }) => message.startsWith("item"))).toHaveLength(2000);
});

test.concurrent("work that was done does not fail for its result or its figures", async ({ expect }) => {
  const circular = { count: 10n };
  circular.self = circular;
  const results = { circular, huge: "x".repeat(100_000) };
  const handler = ({ payload, spend, setNextRunAt }) => {
    spend({ tokens: Number.NaN, usd: 4 });
    setNextRunAt(new Date("soon"));
    return results[payload];
  };
  const app = await appWith({ handler });
  const run = await app.run("job", { payload: "circular" });
  expect(run).toMatchObject({
    status: "completed",
    result: { count: 10, self: expect.stringContaining("Circular") },
  });
  expect(run.usage).toEqual({ usd: 4 });
  expect(run.logs).toEqual([
    expect.stringMatching(/^Ignored usage.tokens/),
    expect.stringMatching(/^Ignored nextRunAt/),
  ]);
  expect(await app.run("job", { payload: "huge" })).toMatchObject({ status: "completed", result: { truncated: true } });
});

test.concurrent("spending adds up, and counts against the budget", async ({ expect }) => {
  const handler = ({ spend }) => {
    spend({ tokens: 60, usd: 0.25 });
    spend({ tokens: 60 });
  };
  const app = await appWith({ everySeconds: 1, budget: { per: "month", tokens: 100 }, handler });
  expect(await firstEndedRun(app, expect, "completed")).toMatchObject({ usage: { tokens: 120, usd: 0.25 } });
  expect((await belfry.client.getSubscription({ agent: app.agent, id: "job" })).spend.tokens).toBe(120);
});

test.concurrent("a handler picks its next tick", async ({ expect }) => {
  const next = new Date(Date.now() + 3_600_000);
  const app = await appWith({ pacing: { minSeconds: 60, maxSeconds: 7200 }, handler: (run) => run.setNextRunAt(next) });
  await app.run();
  expect((await belfry.client.getSubscription({ agent: app.agent, id: "job" })).nextRunAt).toBe(next.toISOString());
});

test.concurrent.for([
  ["false spares the handler", () => false, { status: "skipped", reason: "gate" }],
  ["true lets the run through", async () => true, { status: "completed", result: "own" }],
  ["a payload hands that on", () => ({ fire: true, payload: "found" }), { status: "completed", result: "found" }],
  ["nothing fails the run and says why", () => {}, { status: "failed", error: "Must return true, false" }],
  ["a rejection fails the run", () => Promise.reject(new Error("No inbox")), { status: "failed", error: "No inbox" }],
])("a gate that returns %s", async ([, gate, { error, ...outcome }], { expect }) => {
  const app = await appWith({ everySeconds: 1, payload: "own", gate, handler: ({ payload }) => payload });
  const run = await firstEndedRun(app, expect, outcome.status);
  expect(run).toMatchObject({ ...outcome, error: error ? expect.stringContaining(error) : null });
});

test.concurrent("a job that no longer loads is rejected, and keeps its subscription and history", async ({
  expect,
}) => {
  const app = await appWith({ handler() {} });
  await app.run();
  const next = app.replica({
    crons: { job: { loadError: "job.ts: Unexpected token" }, other: { schedule: RARELY, handler() {} } },
  });
  expect(await next.sync()).toMatchObject({ created: ["other"], removed: [], rejected: [{ id: "job" }] });
  expect((await belfry.client.getAgent(app.agent)).rejected[0].reason).toBe("job.ts: Unexpected token");
  expect((await belfry.client.getSubscription({ agent: app.agent, id: "job" })).counters.completed).toBe(1);
});

test.concurrent("with no valid job, a sync removes nothing unless that is meant", async ({ expect }) => {
  const app = await appWith({ handler() {} });
  const empty = app.replica({ crons: {} });
  await expect(empty.sync()).rejects.toThrow(/No valid job.*remove 1 of .*allowEmpty/s);
  expect(await empty.sync({ allowEmpty: true })).toMatchObject({ removed: ["job"] });
  expect(await empty.sync()).toMatchObject({ removed: [] });
});

test.concurrent("a run of a job that the app lacks fails with that reason", async ({ expect }) => {
  const app = await appWith({ retry: { maxAttempts: 1 }, handler() {} });
  app.handle = app.replica({ crons: {} }).fetch;
  expect(await app.run()).toMatchObject({ status: "failed", error: expect.stringContaining('no job "job"') });
});
