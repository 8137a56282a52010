import { describe, expect, test } from "vitest";
import { REPLIES } from "../../src/contract/schemas/replies.ts";
import { subscriptionPath } from "../support/belfry.ts";
import { FAR_OFF, useScene } from "../support/scene.ts";

const scene = useScene();
const target = { url: "http://127.0.0.1:9/never-called" };
const SECRET = { target: { headers: { Authorization: "Bearer s3cret-value", "X-Team": "ops" } } };

describe.concurrent("a subscription", () => {
  test("reads back with every default filled in", async () => {
    const job = await scene.subscribe({ cron: "0 8 29 2 *", timezone: "europe/paris", catchUp: "all" });
    const read = await job.read();
    expect(REPLIES.getSubscription.parse(read)).toEqual(read);
    expect(read).toMatchObject({
      timezone: "Europe/Paris",
      dst: "once",
      target: { type: "webhook", headers: {} },
      enabled: true,
      overlap: "skip",
      concurrencyKey: null,
      concurrencyLimit: 1,
      catchUp: { policy: "all", windowSeconds: 86_400, limit: 12, graceSeconds: 600 },
      retry: { maxAttempts: 3 },
      timeoutSeconds: 300,
      source: "api",
      state: "active",
      health: "unknown",
      nextRunAt: expect.stringMatching(/-02-29T07:00:00.000Z$/),
      counters: { runs: 0, completed: 0, failed: 0, cancelled: 0, skipped: 0, missed: 0 },
    });
  });

  test("can be sent back as it was read, by a read key too, and keeps its secrets", async () => {
    const job = await scene.subscribe(SECRET);
    const { key } = (await scene.api("POST", "/v1/keys", { name: "viewer", access: "read" })).body;
    const whole = await job.read();
    const limited = (await job.call("GET", "", undefined, { token: key })).body;
    expect(whole.target.headers).toEqual({ Authorization: "[redacted]", "X-Team": "[redacted]" });
    expect(limited.target.url).toBe(scene.receiver.origin);
    for (const body of [whole, limited]) {
      for (const method of ["PUT", "PATCH"]) expect((await job.call(method, "", body)).body).toEqual(whole);
    }
    await job.runOnce();
    expect(job.requests[0].headers.authorization).toBe("Bearer s3cret-value");
  });

  test("does not take its stored headers to another origin", async () => {
    const job = await scene.subscribe(SECRET);
    const url = job.endpoint.url.replace("127.0.0.1", "localhost");
    const read = await job.read();
    const put = await job.call("PUT", "", { ...read, target: { ...read.target, url } });
    expect(put.body.errors[0].field).toBe("target.headers.Authorization");
    expect((await job.call("PATCH", "", { target: { url } })).body.target.headers).toEqual({});
    await job.runOnce();
    expect(job.requests[0].headers.authorization).toBeUndefined();
  });

  test("is patched field by field, with null for a default", async () => {
    const job = await scene.subscribe({
      ...SECRET,
      name: "Digest",
      payload: { a: 1 },
      catchUp: { limit: 3 },
      overlap: "allow",
    });
    const patch = {
      everySeconds: 86_400,
      payload: { b: 6.022e23 },
      catchUp: "all",
      overlap: null,
      target: { type: "engine", headers: { "x-team": null } },
    };
    const { body } = await job.call("PATCH", "", patch);
    expect(body).toMatchObject({
      at: null,
      everySeconds: 86_400,
      name: "Digest",
      overlap: "skip",
      timeoutSeconds: 3600,
      catchUp: { policy: "all", limit: 3 },
    });
    expect([body.payload, body.target.headers]).toEqual([{ b: 6.022e23 }, { Authorization: "[redacted]" }]);
    expect((await job.call("PATCH", "", { cron: "CRON_TZ=Asia/Tokyo 0 9 1 1 *" })).body.timezone).toBe("Asia/Tokyo");
    expect((await scene.api("PATCH", subscriptionPath(job.agent, "other"), { name: "x" })).status).toBe(404);
  });

  test("posted without an id is named after its expression, which another definition cannot take", async () => {
    const post = (body) => scene.api("POST", "/v1/agents/poster/subscriptions", { target, enabled: false, ...body });
    expect(await post({ cron: " */5\t* * * * " })).toMatchObject({ status: 201, body: { id: "cron:*/5 * * * *" } });
    expect((await post({ cron: " */5\t* * * * " })).status).toBe(200);
    expect((await post({ cron: "*/5 * * * *", name: "other" })).body.code).toBe("id_taken");
    expect((await post({ everySeconds: 60 })).body.errors[0].field).toBe("id");
    expect((await scene.api("GET", subscriptionPath("poster", "cron:*/5 * * * *"))).body.name).toBeNull();
  });

  test.for(["a/b?c#d", "100%", "%2F", "naïve 日本 🔔", "'; DROP TABLE runs; --", "...", " padded ", "__proto__"])(
    "may have the id %j",
    async (id) => {
      const job = await scene.subscribe({ id });
      expect((await job.runOnce()).subscription).toBe(id);
      const query = new URLSearchParams({ agent: job.agent, q: id });
      expect((await scene.api("GET", `/v1/subscriptions?${query}`)).body.subscriptions).toMatchObject([{ id }]);
    },
  );

  test("put with ifAbsent by many at once is made by one, and replaced by none", async () => {
    const put = (name) =>
      scene.api("PUT", "/v1/agents/race/subscriptions/a?ifAbsent=true", { ...FAR_OFF, target, name });
    const replies = await Promise.all(["a", "b", "c", "d"].map(put));
    expect(replies.map(({ status }) => status).sort()).toEqual([201, 409, 409, 409]);
  });

  test("follows a resume over `enabled: false`, until a reset", async () => {
    const job = await scene.subscribe({ enabled: false });
    const stateAfter = async (action) => (await job.call("POST", `/${action}`)).body.state;
    expect([(await job.read()).state, await stateAfter("resume"), await stateAfter("reset")]).toEqual([
      "paused",
      "active",
      "paused",
    ]);
  });

  test("pages its history, newest first, by status", async () => {
    const job = await scene.subscribe({}, ({ body }) => ({ status: body.payload }));
    const ids = [];
    for (const payload of [200, 400, 200, 400, 200]) ids.unshift((await job.runOnce({ payload })).id);
    const paged = await Array.fromAsync(scene.belfry.client.runs(job, { limit: 2 }));
    expect(paged.map(({ id }) => id)).toEqual(ids);
    expect((await job.runs("&status=failed")).map(({ id }) => id)).toEqual([ids[1], ids[3]]);
    expect(await job.runs("&status=completed")).toHaveLength(3);
  });
});

describe.concurrent("the list", () => {
  test("pages through every shard in order, and filters and searches", async ({ expect }) => {
    const ids = Array.from({ length: 45 }, (_, n) => `job-${String(n).padStart(2, "0")}`);
    const subscriptions = ids.map((id, n) => ({ id, enabled: n % 9 !== 0, name: n === 7 ? "Résumé du MATIN" : null }));
    await scene.api("PUT", "/v1/agents/many", { defaults: { ...FAR_OFF, target }, subscriptions });
    const failing = await scene.subscribe({ agent: "many.more" }, () => ({ status: 400 }));
    await failing.runOnce();

    const found = async (query) =>
      (await Array.fromAsync(scene.belfry.client.subscriptions(query))).map(({ id }) => id);
    expect(await found({ agent: "many", limit: 10 })).toEqual(ids);
    expect(await found({ agent: "many", state: "paused" })).toEqual(ids.filter((_, n) => n % 9 === 0));
    expect(await found({ q: "matin resume" })).toEqual(["job-07"]);
    await expect.poll(() => found({ agent: "many.more", health: "failing" })).toEqual(["job"]);
    expect((await scene.api("GET", "/v1/agents/many")).body).toEqual({
      agent: "many",
      subscriptions: 45,
      paused: 5,
      failing: 0,
      rejected: [],
    });
  });
});

describe.concurrent("a preview", () => {
  test("gives the scheduler's own ticks, and notes the one that a clock change moves", async () => {
    const request = { cron: "30 2 * * *", timezone: "America/New_York", after: "2027-03-13 00:00Z", count: 2 };
    expect((await scene.api("POST", "/v1/preview", request)).body).toMatchObject({
      summary: expect.stringContaining("02:30"),
      next: ["2027-03-13T07:30:00.000Z", "2027-03-14T07:30:00.000Z"],
      notes: [{ at: "2027-03-14T07:30:00.000Z" }],
    });
  });
});
