import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { SIGNING_KEY } from "../support/belfry.ts";
import { EVERY_SECOND, postReport, until, useScene } from "../support/scene.ts";

const scene = useScene();

test("a pause outlives a restart and a re-registration, until a reset", async () => {
  const job = await scene.subscribe(EVERY_SECOND);
  const witness = await scene.subscribe(EVERY_SECOND);
  await job.call("POST", "/pause", { reason: "incident" });
  const pausedBy = Date.now();

  await scene.belfry.restart();
  const again = await job.call("PUT", "", { ...job.definition, enabled: true });
  expect(again.body).toMatchObject({ state: "paused", nextRunAt: null, pause: { by: "admin", reason: "incident" } });
  await witness.received(witness.requests.length + 2);

  const resetAt = Date.now();
  expect((await job.call("POST", "/reset")).body).toMatchObject({ state: "active", pause: null, override: null });
  const ticks = () => job.requests.map(({ body }) => Date.parse(body.schedule.scheduledAt));
  await until(ticks, (all) => all.some((tick) => tick > resetAt));
  expect(ticks().filter((tick) => tick > pausedBy && tick < resetAt)).toEqual([]);
  await Promise.all([job.call("DELETE", ""), witness.call("DELETE", "")]);
});

test("a run that a restart cuts off is sent again with the same id, and is one run", async () => {
  const job = await scene.subscribe({}, ({ body }) => (body.attempt === 1 ? new Promise(() => {}) : { body: "done" }));
  const { id } = await job.trigger();
  await job.received(1);
  await scene.belfry.restart();

  const requests = await job.received(2);
  expect(requests.map(({ headers }) => headers["webhook-id"])).toEqual([id, id]);
  const run = await job.ended(id);
  expect(run.attempts.map(({ outcome }) => outcome)).toEqual(["unavailable", "accepted"]);
  expect(await job.runs()).toEqual([run]);
});

test("during a rotation both signing keys sign, and a run's old token still reports", async () => {
  const job = await scene.subscribe({ target: { type: "engine" }, overlap: "allow" }, () => ({
    body: { status: "running" },
  }));
  const secret = async () => (await scene.api("GET", `/v1/agents/${job.agent}/signing-secret`)).body.secret;
  const oldSecret = await secret();
  await job.reaches((await job.trigger()).id, "running");
  const [before] = await job.received(1);

  const vars = { BELFRY_SIGNING_KEY: "a-newer-signing-key-0123", BELFRY_SIGNING_KEY_PREVIOUS: SIGNING_KEY };
  await scene.belfry.restart({ vars });
  const { id } = await job.trigger();
  const { raw, headers } = await until(() => job.requests.find(({ body }) => body.runId === id), Boolean);
  const newSecret = await secret();
  expect(newSecret).not.toBe(oldSecret);
  for (const known of [oldSecret, newSecret]) expect(new Webhook(known).verify(raw, headers).runId).toBe(id);
  expect((await postReport(before, { status: "completed" })).body.status).toBe("completed");
});

test("without its secrets, Belfry refuses everything and says how to set them", async () => {
  await scene.belfry.restart({ vars: { BELFRY_TOKEN: "", BELFRY_SIGNING_KEY: "short" } });
  for (const token of ["", "undefined", scene.belfry.token]) {
    const { status, body } = await scene.api("GET", "/v1/subscriptions", undefined, { token });
    expect(status).toBe(503);
    expect(body.detail).toMatch(/wrangler secret put BELFRY_TOKEN.*wrangler secret put BELFRY_SIGNING_KEY/);
  }
});
