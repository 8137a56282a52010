import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { HANDLED } from "../support/receiver.ts";
import { until, useScene } from "../support/scene.ts";

const scene = useScene();
const outcomesOf = (run) => run.attempts.map(({ outcome, httpStatus }) => [outcome, httpStatus]);

describe.concurrent("a webhook", () => {
  test.for([
    [200, '{"sent":3}', { sent: 3 }],
    [202, "queued, thanks", "queued, thanks"],
    [204, "", null],
  ])("completes its run with %i, and the body is the result", async ([status, body, result]) => {
    const job = await scene.subscribe({}, () => ({ status, body }));
    expect(await job.runOnce()).toMatchObject({
      status: "completed",
      reason: null,
      result,
      durationMs: expect.any(Number),
    });
  });

  test("that answers 500 is tried maxAttempts times with one id, and then fails", async () => {
    const job = await scene.subscribe({ retry: { maxAttempts: 2 } }, () => ({ status: 500, body: "boom" }));
    const run = await job.runOnce();
    expect(run).toMatchObject({ status: "failed", reason: "http_error", error: "HTTP 500: boom" });
    expect(job.requests.map(({ body }) => [body.runId, body.attempt])).toEqual([
      [run.id, 1],
      [run.id, 2],
    ]);
    expect((await job.read()).health).toBe("failing");
    const logged = await until(() => scene.belfry.logs.find((line) => line.includes(run.id)), Boolean);
    expect(JSON.parse(logged)).toMatchObject({ event: "run.failed", agent: job.agent, subscription: "job" });
  });

  test("that is unavailable is tried past maxAttempts, and not before its Retry-After", async () => {
    const answers = [{ status: 429, headers: { "retry-after": "2" } }, { status: 503 }, { status: 200 }];
    const job = await scene.subscribe({ retry: { maxAttempts: 1 } }, () => answers.shift());
    const run = await job.runOnce();
    expect(outcomesOf(run)).toEqual([
      ["unavailable", 429],
      ["unavailable", 503],
      ["accepted", 200],
    ]);
    expect(job.requests[1].at - job.requests[0].at).toBeGreaterThanOrEqual(2000);
  });

  test("that drops the connection is tried again", async () => {
    const job = await scene.subscribe({}, ({ body }, response) =>
      body.attempt === 1 ? response.destroy() && HANDLED : {},
    );
    expect(outcomesOf(await job.runOnce())).toEqual([
      ["unavailable", null],
      ["accepted", 200],
    ]);
  });

  test.for([
    [400, "http_error"],
    [302, "redirect"],
    [504, "timeout"],
    [524, "timeout"],
  ])("that answers %i fails as %s, and is not sent again", async ([status, reason]) => {
    const elsewhere = scene.receiver.endpoint();
    const job = await scene.subscribe({}, () => ({ status, headers: { location: elsewhere.url } }));
    expect(await job.runOnce()).toMatchObject({ status: "failed", reason });
    expect([job.requests.length, elsewhere.requests.length]).toEqual([1, 0]);
  });

  test("that answers 410 pauses its subscription", async () => {
    const job = await scene.subscribe({}, () => ({ status: 410 }));
    expect((await job.runOnce()).reason).toBe("gone");
    expect(await job.read()).toMatchObject({ state: "paused", pause: { by: "belfry" } });
  });

  test("that hangs fails at its timeout", async () => {
    const job = await scene.subscribe({ timeoutSeconds: 1 }, () => new Promise(() => {}));
    expect(await job.runOnce()).toMatchObject({
      status: "failed",
      reason: "timeout",
      attempts: [{ outcome: "timeout" }],
    });
  });

  test("that drips its 200 is cut off at the timeout", async () => {
    const job = await scene.subscribe({ timeoutSeconds: 2 }, (_, response) => {
      const drip = setInterval(() => response.write("."), 50);
      response.on("close", () => clearInterval(drip));
      return HANDLED;
    });
    expect(await job.runOnce()).toMatchObject({ status: "completed", result: expect.stringMatching(/^\.+$/) });
  });

  test("that sends a gigabyte is cut off after a few megabytes", async () => {
    let sent = 0;
    const job = await scene.subscribe({}, async (_, response) => {
      const chunk = "x".repeat(2 ** 20);
      const closed = once(response, "close");
      for (; sent < 1024 && !response.destroyed; sent++) {
        if (!response.write(chunk)) await Promise.race([once(response, "drain"), closed]);
      }
      response.end();
      return HANDLED;
    });
    const run = await job.runOnce();
    expect([run.status, run.result.length]).toEqual(["completed", 8192]);
    expect(sent).toBeLessThan(100);
  });

  test("whose run is cancelled has its connection closed", async () => {
    const closed = Promise.withResolvers();
    const job = await scene.subscribe({}, (_, response) => response.on("close", closed.resolve) && HANDLED);
    const { id } = await job.trigger();
    await job.received(1);
    expect((await job.call("POST", `/runs/${id}/cancel`)).body).toMatchObject({
      status: "cancelled",
      reason: "requested",
    });
    await closed.promise;
    expect((await job.call("POST", `/runs/${id}/cancel`)).body.code).toBe("run_ended");
  });

  test("can be retried by a person, as a new run of the same tick with the same payload", async () => {
    const job = await scene.subscribe({}, () => ({ status: 400 }));
    const failed = await job.runOnce({ payload: { invoice: 7 } });
    job.endpoint.answer = () => ({});
    const { run } = (await job.call("POST", `/runs/${failed.id}/retry`)).body;
    expect(await job.ended(run.id)).toMatchObject({
      cause: "retry",
      status: "completed",
      scheduledAt: failed.scheduledAt,
      idempotencyKey: `${failed.idempotencyKey}#1`,
    });
    expect(job.requests[1].body.payload).toEqual({ invoice: 7 });
    expect((await job.runs()).map(({ id }) => id)).toEqual([run.id, failed.id]);
  });
});
