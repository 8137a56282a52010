import { once } from "node:events";
import { afterAll, test } from "vitest";
import { verify, WebhookVerificationError } from "../../src/engine/index.ts";
import { startBelfry } from "../support/belfry.ts";
import { longJob, RARELY, startApp } from "./app.ts";

const belfry = await startBelfry();
const apps = [];

afterAll(async () => {
  await Promise.all(apps.map((app) => app.engine.drain({ timeoutMs: 0 })));
  await belfry.stop();
  for (const app of apps) app.stop();
});

async function appWith(job, options = {}) {
  const app = await startApp(belfry, { job }, options);
  apps.push(app);
  return app;
}

/** Keeps what it takes to send the app's requests again. */
function recordRequests(app) {
  const copies = [];
  app.handle = async (request) => {
    const init = { method: "POST", headers: [...request.headers], body: await request.text() };
    copies.push((changes = {}) => new Request(app.url, { ...init, ...changes }));
    return app.engine.fetch(copies.at(-1)());
  };
  return copies;
}

const aborted = (signal) => (signal.aborted ? null : once(signal, "abort"));

test.concurrent("a delivery that reaches several replicas at once runs once", async ({ expect }) => {
  const { job, started, finish, calls } = longJob();
  const app = await appWith(job);
  const replicas = [app.engine, app.engine, app.replica(), app.replica()];
  const answered = Promise.withResolvers();
  app.handle = async (request) => {
    const responses = await Promise.all(replicas.map((replica) => replica.fetch(request.clone())));
    answered.resolve();
    return responses.at(-1);
  };
  const run = await app.trigger();
  await Promise.all([started, answered.promise]);
  finish("done");
  expect(await app.ended(run)).toMatchObject({ status: "completed", result: "done", logs: ["started"] });
  expect(calls).toHaveLength(1);
});

test.concurrent("a delivery that is repeated after its run has ended does not run again", async ({ expect }) => {
  let calls = 0;
  const app = await appWith({ schedule: RARELY, handler: () => ++calls });
  const copies = recordRequests(app);
  await app.run();
  expect((await app.replica({ hold: true }).fetch(copies[0]())).status).toBe(202);
  expect(calls).toBe(1);
});

test.concurrent("only what Belfry signed for this agent is let in, by an engine and by verify", async ({ expect }) => {
  const app = await appWith({ schedule: RARELY, handler() {} });
  const copies = recordRequests(app);
  const run = await app.run();
  const [copy] = copies;
  const tampered = { body: (await copy().text()).replace('"attempt":1', '"attempt":2') };
  expect((await app.engine.fetch(copy(tampered))).status).toBe(401);
  expect((await app.engine.fetch(copy({ headers: [] }))).status).toBe(401);
  expect((await app.replica({ agent: "another" }).fetch(copy())).status).toBe(401);

  const { secret } = await belfry.client.signingSecret(app.agent);
  expect(await verify(copy(), secret)).toMatchObject({ type: "run.due", runId: run.id });
  await expect(verify(copy(tampered), secret)).rejects.toThrow(WebhookVerificationError);
  await expect(verify(copy(), undefined)).rejects.toThrow(/whsec_/);
});

test.concurrent("a run outlives its lease while the app lives, and its log shows meanwhile", async ({ expect }) => {
  const { job, finish } = longJob();
  let reports = 0;
  const counting = (url, init) => fetch(url, init).finally(() => reports++);
  const app = await appWith(job, { leaseSeconds: 3, fetch: counting });
  const run = await app.trigger();
  await expect.poll(() => reports).toBeGreaterThan(5);
  expect(await belfry.client.getRun(run)).toMatchObject({ status: "running", logs: ["started"] });
  finish();
  expect((await app.ended(run)).status).toBe("completed");
});

test.concurrent("the run of an app that falls silent is lost, and its handler stops once it hears so", async ({
  expect,
}) => {
  const { job, started } = longJob();
  let isCutOff = false;
  const app = await appWith(job, {
    leaseSeconds: 2,
    fetch: (url, init) => (isCutOff ? Promise.reject(new Error("cut")) : fetch(url, init)),
  });
  const run = await app.trigger();
  const { signal } = await started;
  isCutOff = true;
  app.handle = () => new Response(null, { status: 404 });
  expect(await app.ended(run)).toMatchObject({ status: "failed", reason: "lost" });
  isCutOff = false;
  await aborted(signal);
  expect(signal.reason.message).toBe("Belfry has ended the run.");
});

test.concurrent("a result gets through when the first tries at reporting it fail", async ({ expect }) => {
  let failures = 0;
  const flaky = (url, init) =>
    init.body.includes("completed") && failures++ < 2 ? new Response("", { status: 502 }) : fetch(url, init);
  const app = await appWith({ schedule: RARELY, handler: () => 42 }, { fetch: flaky });
  expect(await app.run()).toMatchObject({ status: "completed", result: 42 });
  expect(failures).toBe(3);
});

test.concurrent("a handler does not start until its run has been claimed", async ({ expect }) => {
  const { job, calls, started } = longJob();
  const app = await appWith(job);
  app.handle = app.replica({ fetch: () => Promise.reject(new Error("no route")) }).fetch;
  const run = await app.trigger();
  await expect.poll(async () => (await belfry.client.getRun(run)).attempts[0].error ?? "").toMatch(/503.*no route/);
  expect(calls).toEqual([]);
  app.handle = app.engine.fetch;
  expect((await started).runId).toBe(run.id);
});

test.concurrent("a timeout aborts the signal and ends the run, though the handler never returns", async ({
  expect,
}) => {
  const { job, started } = longJob({ timeoutSeconds: 2 });
  const app = await appWith(job);
  expect(await app.run()).toMatchObject({ status: "failed", reason: "timeout", logs: ["started"] });
  const { signal } = await started;
  await aborted(signal);
  expect(signal.reason.name).toBe("TimeoutError");
});

test.concurrent("a timeout that Belfry notices first is a TimeoutError too", async ({ expect }) => {
  const started = Promise.withResolvers();
  const handler = ({ signal }) => new Promise(() => started.resolve(signal));
  const app = await appWith({ schedule: RARELY, handler }, { leaseSeconds: 3600 });
  await app.trigger();
  const signal = await started.promise;
  await belfry.client.patchSubscription({ agent: app.agent, id: "job" }, { timeoutSeconds: 1 });
  await aborted(signal);
  expect(signal.reason.name).toBe("TimeoutError");
});

test.concurrent("a cancel aborts the signal without waiting for a renewal", async ({ expect }) => {
  const started = Promise.withResolvers();
  const handler = ({ signal }) => new Promise(() => started.resolve(signal));
  const app = await appWith({ schedule: RARELY, handler }, { leaseSeconds: 3600 });
  const run = await app.trigger();
  const signal = await started.promise;
  await belfry.client.cancelRun(run);
  await aborted(signal);
  expect(signal.reason.message).toMatch(/requested/);
});

test.concurrent("an engine that is reached under another origin than its url still runs", async ({ expect }) => {
  const app = await appWith({ schedule: RARELY, handler() {} });
  app.handle = app.replica({ url: "http://localhost:1/belfry" }).fetch;
  expect((await app.run()).status).toBe("completed");
});

test.concurrent("with hold, the request stays open until the run has been reported", async ({ expect }) => {
  const { job, started, finish } = longJob();
  const app = await appWith(job, { hold: true });
  const statusAtAnswer = Promise.withResolvers();
  app.handle = (request) =>
    app.engine
      .fetch(request)
      .finally(async () => statusAtAnswer.resolve((await belfry.client.getRun(await run)).status));
  const run = app.trigger();
  await started;
  await belfry.client.getRun(await run, { wait: 0.2 });
  finish();
  expect(await statusAtAnswer.promise).toBe("completed");
});

test.concurrent("drain lets a run finish, and sends new ones on to the next replica", async ({ expect }) => {
  const { job, started, finish } = longJob({ overlap: "allow" });
  const app = await appWith(job);
  const first = await app.trigger();
  await started;
  const drained = app.engine.drain({ timeoutMs: Infinity });
  const second = await app.trigger();
  await expect.poll(async () => (await belfry.client.getRun(second)).attempts[0].httpStatus).toBe(503);
  finish();
  await drained;
  expect((await belfry.client.getRun(first)).status).toBe("completed");
  app.handle = app.replica().fetch;
  expect((await app.ended(second)).status).toBe("completed");
});

test.concurrent("drain aborts what outlasts its time, and records why", async ({ expect }) => {
  const { job, started } = longJob();
  const app = await appWith(job);
  const run = await app.trigger();
  const { signal } = await started;
  await app.engine.drain({ timeoutMs: 20 });
  expect(signal.aborted).toBe(true);
  expect(await belfry.client.getRun(run)).toMatchObject({
    status: "failed",
    error: expect.stringMatching(/shut down/),
    logs: ["started"],
  });
});

test.concurrent("a handler that waits for a person outlasts its timeout, which then goes on", async ({ expect }) => {
  const approval = Promise.withResolvers();
  const handler = async ({ waitFor, log, signal }) => {
    log(await waitFor(approval.promise));
    await aborted(signal);
  };
  const app = await appWith({ everySeconds: 1, maxRuns: 2, timeoutSeconds: 2, handler });
  const name = { agent: app.agent, id: "job" };
  await expect.poll(async () => (await belfry.client.getSubscription(name)).counters.skipped).toBeGreaterThanOrEqual(3);
  const { runs } = await belfry.client.listRuns(name, { status: "waiting" });
  approval.resolve("approved");
  expect(await app.ended(runs[0])).toMatchObject({ status: "failed", reason: "timeout", logs: ["approved"] });
});

test.concurrent("a run that is cancelled while it waits does not go on to its work", async ({ expect }) => {
  const outcome = Promise.withResolvers();
  const handler = ({ waitFor }) => waitFor(new Promise(() => {})).then(outcome.resolve, outcome.resolve);
  const app = await appWith({ schedule: RARELY, handler });
  const run = await app.trigger();
  await expect.poll(async () => (await belfry.client.getRun(run)).status).toBe("waiting");
  await belfry.client.cancelRun(run);
  expect(await outcome.promise).toMatchObject({ name: "AbortError" });
});
