import { Webhook } from "standardwebhooks";
import { describe, expect, test } from "vitest";
import { EVERY_SECOND, until, useScene } from "../support/scene.ts";

const scene = useScene();
const tickOf = ({ body }) => Date.parse(body.schedule.scheduledAt);

describe.concurrent("a schedule", () => {
  test("that ticks every second arrives once a second, and never early", async () => {
    const job = await scene.subscribe({ ...EVERY_SECOND, overlap: "allow", catchUp: "all" });
    const requests = (await job.received(6)).slice(0, 6);
    const ticks = requests.map(tickOf).sort();
    expect(ticks).toEqual(ticks.map((_, index) => ticks[0] + index * 1000));
    for (const request of requests) expect(request.at).toBeGreaterThanOrEqual(tickOf(request));
  });

  test("is delivered signed, as the standardwebhooks library verifies it", async () => {
    const at = new Date(Date.now() + 1500).toISOString();
    const job = await scene.subscribe({ at, objective: "digest", target: { headers: { "X-Team": "ops" } } });
    const [{ raw, headers, body }] = await job.received(1);
    const secretOf = async (agent) => (await scene.api("GET", `/v1/agents/${agent}/signing-secret`)).body.secret;

    expect(new Webhook(await secretOf(job.agent)).verify(raw, headers)).toEqual({
      type: "run.due",
      runId: expect.stringMatching(/^run_\w+$/),
      attempt: 1,
      channel: "cron",
      agent: job.agent,
      trigger: "job",
      idempotencyKey: `job@${at}`,
      concurrencyKey: "job",
      schedule: {
        cron: null,
        timezone: "UTC",
        objective: "digest",
        scheduledAt: at,
        firedAt: expect.any(String),
        catchup: false,
        manual: false,
      },
      payload: { scheduledAt: at },
      timeoutSeconds: 300,
      previous: null,
    });
    expect(headers).toMatchObject({ "webhook-id": body.runId, "idempotency-key": body.runId, "x-team": "ops" });
    const stranger = new Webhook(await secretOf("someone-else"));
    expect(() => stranger.verify(raw, headers)).toThrow("No matching signature");

    await job.ended(body.runId);
    expect(await job.read()).toMatchObject({
      state: "finished",
      health: "ok",
      nextRunAt: null,
      counters: { runs: 1, completed: 1 },
    });
  });

  test("registered 50 times around its tick is one subscription, and the tick runs once", async () => {
    const at = Date.now() + 1500;
    const job = await scene.subscribe({ at: new Date(at).toISOString(), jitterSeconds: 1 });
    let registrations = 0;
    while (registrations < 50 || Date.now() < at + 1000) {
      const replies = await Promise.all(Array.from({ length: 5 }, () => job.call("PUT", "", job.definition)));
      expect(replies.map(({ status }) => status)).toEqual([200, 200, 200, 200, 200]);
      registrations += 5;
    }
    await job.ended((await job.received(1))[0].body.runId);
    expect(job.requests).toHaveLength(1);
    expect(await job.runs()).toHaveLength(1);
    expect((await scene.api("GET", `/v1/subscriptions?agent=${job.agent}`)).body.subscriptions).toHaveLength(1);
  });

  test("that is edited never fires again, and the new one fires once per tick", async () => {
    const job = await scene.subscribe({ cron: "0-58/2 * * * * *", overlap: "allow" });
    await job.received(1);
    await job.call("PATCH", "", { cron: "1-59/2 * * * * *" });
    const editedBy = Date.now();
    const later = await until(
      () => job.requests.map(tickOf).filter((tick) => tick > editedBy),
      (ticks) => ticks.length >= 2,
    );
    expect(later.every((tick) => tick % 2000 === 1000)).toBe(true);
    expect(new Set(later).size).toBe(later.length);
  });

  test("with an `at` that has just passed fires at once, and an older one is refused", async () => {
    const job = await scene.subscribe({ at: new Date(Date.now() - 5000).toISOString() });
    expect((await job.received(1))[0].body.schedule.catchup).toBe(false);
    const refused = await job.call("PATCH", "", { at: new Date(Date.now() - 3_600_000).toISOString() });
    expect(refused.body.errors).toEqual([{ field: "at", message: expect.stringContaining("in the past") }]);
  });

  test("stops after maxRuns, and each delivery carries the result before it", async () => {
    let count = 0;
    const job = await scene.subscribe({ everySeconds: 1, maxRuns: 2 }, () => ({ body: { count: ++count } }));
    await until(job.read, ({ state, counters }) => state === "finished" && counters.completed === 2);
    const [first, second] = job.requests.map(({ body }) => body);
    expect(second.previous).toEqual({ scheduledAt: first.schedule.scheduledAt, result: { count: 1 } });
    expect(job.requests).toHaveLength(2);
  });

  test("whose target hangs still has its next tick, and skips it as an overlap", async () => {
    const job = await scene.subscribe(EVERY_SECOND, () => new Promise(() => {}));
    const skipped = await until(
      () => job.runs("&status=skipped"),
      (runs) => runs.length >= 2,
    );
    expect(skipped[0]).toMatchObject({ reason: "overlap", firedAt: null, attempts: [] });
    expect(job.requests).toHaveLength(1);
    await job.call("DELETE", "");
  });

  test("deleted and registered again starts afresh, and the old one's late reply changes nothing", async () => {
    const late = Promise.withResolvers();
    const job = await scene.subscribe({}, () => late.promise);
    const scheduledAt = new Date().toISOString();
    const old = await job.trigger({ scheduledAt });
    await job.received(1);
    expect((await job.call("DELETE", "")).status).toBe(204);
    expect((await job.call("GET", "")).status).toBe(404);

    const again = await job.call("PUT", "", job.definition);
    expect(again.body.counters.runs).toBe(0);
    expect(await job.runs()).toEqual([]);
    job.endpoint.answer = () => {
      late.resolve({ status: 400 });
      return { body: "new" };
    };
    expect(await job.runOnce({ scheduledAt })).toMatchObject({ id: old.id, status: "completed", result: "new" });
    expect((await job.read()).counters).toMatchObject({ runs: 1, completed: 1, failed: 0 });
  });
});

describe.concurrent("a trigger", () => {
  test("of one scheduledAt, 50 times at once, makes one run", async () => {
    const job = await scene.subscribe({ overlap: "allow" });
    const body = { scheduledAt: new Date().toISOString() };
    const replies = await Promise.all(Array.from({ length: 50 }, () => job.call("POST", "/trigger", body)));
    expect(new Set(replies.map((reply) => reply.body.run.id)).size).toBe(1);
    expect(replies.filter((reply) => !reply.body.deduplicated)).toHaveLength(1);
    await job.ended(replies[0].body.run.id);
    expect(job.requests).toHaveLength(1);
  });

  test("without a scheduledAt is a run of its own each time, unless its Idempotency-Key repeats", async () => {
    const job = await scene.subscribe({ overlap: "allow", enabled: false });
    const send = (headers) => job.call("POST", "/trigger", undefined, { headers });
    const idsOf = async (headers) => {
      const replies = await Promise.all(Array.from({ length: 10 }, () => send(headers)));
      return new Set(replies.map(({ body }) => body.run.id));
    };
    expect((await idsOf({})).size).toBe(10);
    expect((await idsOf({ "idempotency-key": "deploy-41" })).size).toBe(1);
  });

  test("of a coming tick stands for that tick", async () => {
    const at = new Date(Date.now() + 4000).toISOString();
    const job = await scene.subscribe({ at });
    await job.runOnce({ scheduledAt: at, payload: { early: true } });
    await until(job.read, ({ state }) => state === "finished");
    expect(job.requests.map(({ body }) => [body.payload, body.schedule.manual])).toEqual([[{ early: true }, true]]);
  });

  test("is refused far ahead, and further back than the history unless forced", async () => {
    const job = await scene.subscribe();
    const ahead = await job.call("POST", "/trigger", { scheduledAt: new Date(Date.now() + 600_000).toISOString() });
    const old = await job.call("POST", "/trigger", { scheduledAt: "2020-01-01T00:00:00Z" });
    expect([ahead.status, old.status]).toEqual([400, 400]);
    expect(old.body.detail).toContain('"force": true');
    const forced = await job.runOnce({ scheduledAt: "2020-01-01T00:00:00Z", force: true });
    expect(await job.runs()).toEqual([forced]);
  });
});
