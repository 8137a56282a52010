import { Webhook } from "standardwebhooks";
import { describe, expect, test } from "vitest";
import { ACTIVE_STATUSES } from "../../src/contract/run.ts";
import { apiAt } from "../support/belfry.ts";
import { postReport, until, useScene } from "../support/scene.ts";

const scene = useScene();

const subscribe = (answer, fields = {}) => scene.subscribe({ target: { type: "engine" }, ...fields }, answer);

/** A run that its engine has accepted with this report. */
async function accepted(report, fields = {}) {
  const job = await subscribe(({ path }) => {
    const reply = typeof report === "function" ? report(job.endpoint.url) : report;
    return path === "/" ? { status: 202, body: reply } : job.follow?.(path);
  }, fields);
  const { id } = await job.trigger();
  await until(
    () => job.run(id),
    ({ attempts }) => attempts[0].outcome === "accepted",
  );
  return { job, id, report: (body) => postReport(job.requests[0], body) };
}

describe.concurrent("an engine", () => {
  test.for([
    [
      { status: "completed", result: [1], logs: ["a"], usage: { tokens: 9 }, error: null },
      { reason: null, result: [1], logs: ["a"], usage: { tokens: 9 } },
    ],
    [
      { status: "failed", error: "no model" },
      { reason: "reported", error: "no model" },
    ],
    [{ status: "skipped" }, { reason: "nothing_to_do" }],
  ])("ends a run in its reply: %j", async ([report, expected]) => {
    const job = await subscribe(() => ({ body: report }));
    expect(await job.runOnce()).toMatchObject({ status: report.status, ...expected });
  });

  test.for(["OK", "", '{"status":"done"}', "[]"])("fails a run with the body %j, which is no report", async (body) => {
    const job = await subscribe(() => ({ body }));
    expect(await job.runOnce()).toMatchObject({
      status: "failed",
      reason: "bad_report",
      error: expect.stringContaining("not a report"),
    });
  });

  test.for(ACTIVE_STATUSES)("keeps a run open as %s, until its callback ends it", async (status) => {
    const { job, id, report } = await accepted({ status });
    expect((await job.run(id)).status).toBe(status);
    expect(await job.trigger()).toMatchObject({ status: "skipped", reason: "overlap" });
    expect((await report({ status: "completed", result: "done" })).body).toMatchObject({
      status: "completed",
      result: "done",
    });
  });

  test("is polled, signed, until its status page ends the run", async () => {
    const { job, id } = await accepted((url) => ({ status: "running", statusUrl: `${url}/status`, logs: ["one"] }));
    const pages = [
      { status: 503 },
      { body: { status: "waiting", logs: ["one", "two"] } },
      { body: { status: "completed", logs: ["one", "two", "three"] } },
    ];
    job.follow = () => pages.shift();
    expect(await job.ended(id)).toMatchObject({ status: "completed", logs: ["one", "two", "three"] });
    const { secret } = (await scene.api("GET", `/v1/agents/${job.agent}/signing-secret`)).body;
    const { method, raw, headers } = job.requests[1];
    expect(method).toBe("GET");
    expect(() => new Webhook(secret).verify(raw, headers)).not.toThrow();
  });

  test("that no longer knows a run has lost it", async () => {
    const { job, id } = await accepted((url) => ({ status: "running", statusUrl: `${url}/status` }));
    job.follow = () => ({ status: 404 });
    expect(await job.ended(id)).toMatchObject({ status: "failed", reason: "lost" });
  });

  test("cannot have Belfry call another origin", async () => {
    const elsewhere = scene.receiver.endpoint().url.replace("127.0.0.1", "localhost");
    const { job, id, report } = await accepted({ status: "running" });
    expect((await report({ status: "running", cancelUrl: elsewhere })).body.errors[0].field).toBe("cancelUrl");
    expect((await job.run(id)).status).toBe("running");
    const lying = await subscribe(() => ({ body: { status: "running", statusUrl: elsewhere } }));
    expect(await lying.runOnce()).toMatchObject({ status: "failed", reason: "bad_report" });
  });

  test.for([
    ["timeout", { status: "running" }, { timeoutSeconds: 3 }],
    ["waiting_timeout", { status: "waiting" }, { timeoutSeconds: null, waitingTimeoutSeconds: 1 }],
    ["lost", { status: "running", leaseSeconds: 1 }, {}],
  ])("that goes silent fails as %s, and is asked to cancel", async ([reason, report, fields]) => {
    const { job, id } = await accepted((url) => ({ ...report, cancelUrl: `${url}/cancel` }), fields);
    expect(await job.ended(id)).toMatchObject({ status: "failed", reason });
    expect((await job.received(2))[1]).toMatchObject({
      path: "/cancel",
      body: { type: "run.cancel", runId: id, reason },
    });
    expect((await job.trigger()).status).toBe("running");
  });

  test("is asked to cancel a run that was cancelled before it had answered", async () => {
    const reply = Promise.withResolvers();
    const job = await subscribe(({ path }) => (path === "/" ? reply.promise : {}));
    const { id } = await job.trigger();
    await job.received(1);
    await job.call("POST", `/runs/${id}/cancel`);
    reply.resolve({ body: { status: "running", cancelUrl: `${job.endpoint.url}/cancel` } });
    expect((await job.received(2))[1].path).toBe("/cancel");
    expect((await job.run(id)).status).toBe("cancelled");
  });
});

describe.concurrent("a report", () => {
  test.for([
    ["completed", { body: { status: "running" } }],
    ["waiting", { body: { status: "running", logs: ["reply"] } }],
    ["running", { status: 503 }],
  ])("of %s that overtakes the reply stands", async ([status, reply]) => {
    const replied = Promise.withResolvers();
    const job = await subscribe(async (delivery, response) => {
      await postReport(delivery, { status });
      response.on("finish", replied.resolve);
      return reply;
    });
    const { id } = await job.trigger();
    await replied.promise;
    const run = (await job.call("GET", `/runs/${id}?wait=2`)).body;
    expect(run).toMatchObject({ status, attempts: [{ outcome: "accepted" }] });
    expect(job.requests).toHaveLength(1);
  });

  test("that repeats adds nothing, and one after the end gets 409", async () => {
    const { job, id, report } = await accepted({ status: "running" }, { budget: { per: "month", tokens: 1000 } });
    const progress = { status: "running", logs: ["step"], usage: { tokens: 40 } };
    for (const body of [progress, progress, { status: "completed", logs: ["step", "end"], logOffset: 0 }])
      await report(body);
    const late = await report({ status: "failed" });
    expect([late.status, late.body.code]).toEqual([409, "run_ended"]);
    expect(await job.run(id)).toMatchObject({ status: "completed", logs: ["step", "end"], usage: { tokens: 40 } });
    expect((await job.read()).spend.tokens).toBe(40);
  });

  test("from a second executor gets 409", async () => {
    const { report } = await accepted({ status: "running", executor: "replica-a" });
    expect((await report({ status: "failed", executor: "replica-b" })).body.code).toBe("other_executor");
    expect((await report({ status: "completed", executor: "replica-a" })).status).toBe(200);
  });

  test("keeps the first 500 lines, and says how many more there were", async () => {
    const { report } = await accepted({ status: "running" });
    const { logs } = (
      await report({ status: "completed", logs: Array.from({ length: 10_000 }, (_, n) => `line ${n}`) })
    ).body;
    expect(logs.slice(499)).toEqual(["line 499", "… 9500 more lines were not kept"]);
  });

  test("goes to the origin that registered the subscription, wherever it was edited from", async () => {
    const job = await subscribe(() => ({ body: { status: "completed" } }));
    await apiAt(scene.belfry.url.replace("127.0.0.1", "localhost"))("PATCH", job.path, { name: "edited" });
    await job.runOnce();
    expect(new URL(job.requests[0].body.callback.url).origin).toBe(scene.belfry.url);
  });

  test("ends a wait for its run", async () => {
    const { job, id, report } = await accepted({ status: "running" });
    const waiting = job.call("GET", `/runs/${id}?wait=60&seen=running`);
    await report({ status: "waiting" });
    expect((await waiting).body.status).toBe("waiting");
  });

  test("for a subscription that was deleted does not reach its successor", async () => {
    const { job, id, report } = await accepted({ status: "running" });
    const { scheduledAt } = await job.run(id);
    await job.call("DELETE", "");
    await job.call("PUT", "", job.definition);
    expect((await job.trigger({ scheduledAt })).id).toBe(id);
    expect((await report({ status: "completed" })).status).toBe(404);
    expect((await job.run(id)).status).toBe("running");
  });
});
