import { Webhook } from "standardwebhooks";
import { describe, expect, test } from "vitest";
import { EVERY_SECOND, until, useScene } from "../support/scene.ts";

let defaultAlerts: unknown;
const scene = useScene((receiver) => {
  defaultAlerts = receiver.endpoint();
  return {
    NOTIFY_URL: defaultAlerts.url,
    CHANNEL: "cron-eu",
    LOCATION_HINT: "weur",
    PUBLIC_URL: "https://belfry.example.com/",
  };
});
const now = () => ({ at: new Date().toISOString() });
const onlyRun = async (job) => job.ended((await until(job.runs, (runs) => runs.length > 0))[0].id);
const typesOf = ({ requests }) => requests.map(({ body }) => body.type);

describe.concurrent("a gate", () => {
  test.for([
    [{ body: { fire: false } }, { status: "skipped", reason: "gate" }],
    [{ status: 500 }, { status: "failed", reason: "gate", error: "The gate failed. HTTP 500" }],
    [{ body: { fire: "yes" } }, { status: "failed", reason: "gate" }],
  ])("that answers %j spares the target", async ([answer, expected]) => {
    const gate = scene.receiver.endpoint(() => answer);
    const job = await scene.subscribe({ ...now(), gate: { url: gate.url } });
    expect(await onlyRun(job)).toMatchObject(expected);
    expect(job.requests).toEqual([]);
    expect((await job.runOnce()).status).toBe("completed");
    expect(typesOf(gate)).toEqual(["run.gate"]);
  });

  test("may supply the payload, and gets no headers that belong to another origin", async () => {
    const gate = scene.receiver.endpoint(() => ({ body: { fire: true, payload: { unread: 4 } } }));
    const url = gate.url.replace("127.0.0.1", "localhost");
    const job = await scene.subscribe({ ...now(), gate: { url }, target: { headers: { "x-key": "for-the-target" } } });
    expect((await job.received(1))[0].body.payload).toEqual({ unread: 4 });
    expect(gate.requests[0].headers["x-key"]).toBeUndefined();
    expect(gate.requests[0].headers["webhook-id"]).not.toBe(job.requests[0].headers["webhook-id"]);
  });
});

describe.concurrent("a subscription", () => {
  test("skips its ticks once its budget is spent, with one alert", async () => {
    const alerts = scene.receiver.endpoint();
    const fields = {
      ...EVERY_SECOND,
      target: { type: "engine" },
      budget: { per: "month", usd: 0.3 },
      notify: { url: alerts.url },
    };
    const job = await scene.subscribe(fields, () => ({
      body: { status: "completed", usage: { usd: 0.1, tokens: 500 } },
    }));
    await until(
      () => job.runs("&status=skipped"),
      (runs) => runs.filter(({ reason }) => reason === "budget").length >= 2,
    );
    expect((await job.read()).spend).toMatchObject({ runs: 3, usd: 0.3, tokens: 1500 });
    expect(
      await until(
        () => typesOf(alerts),
        (types) => types.length > 0,
      ),
    ).toEqual(["subscription.budget_spent"]);
    await job.call("DELETE", "");
  });

  test("takes usage and the next tick from a webhook's answer too", async () => {
    const nextRunAt = new Date(Date.now() + 3_600_000).toISOString();
    const body = { usage: { usd: 10 }, nextRunAt };
    const pacing = { minSeconds: 60, maxSeconds: 7200 };
    const job = await scene.subscribe({ budget: { per: "month", usd: 5 }, pacing }, () => ({ body }));
    expect(await job.runOnce()).toMatchObject({ result: body, usage: { usd: 10 } });
    expect(await job.read()).toMatchObject({ spend: { usd: 10 }, nextRunAt });
  });

  test("lets a run pick its next tick, within the bounds", async () => {
    const fields = { cron: "0 0 1 1 *", target: { type: "engine" }, pacing: { minSeconds: 2, maxSeconds: 60 } };
    const job = await scene.subscribe(fields, ({ body }) => ({
      body: { status: "completed", nextRunAt: body.schedule.manual ? "2020-01-01T00:00:00Z" : null },
    }));
    const { finishedAt } = await job.runOnce();
    const { body } = (await job.received(2))[1];
    expect(Date.parse(body.schedule.scheduledAt)).toBe(Date.parse(finishedAt) + 2000);
    expect(body).toMatchObject({
      channel: "cron-eu",
      callback: { url: expect.stringMatching(/^https:\/\/belfry.example.com\/v1\//) },
    });
    expect((await job.read()).nextRunAt).toMatch(/-01-01T00:00:00.000Z$/);
  });

  test("backfills in order, and repeats no tick that ran", async () => {
    const hour = 3_600_000;
    const from = Math.floor(Date.now() / hour - 6) * hour;
    const ticks = [0, 1, 2, 3].map((n) => new Date(from + n * hour).toISOString());
    const job = await scene.subscribe({ cron: "0 * * * *", enabled: false });
    await job.runOnce({ scheduledAt: ticks[1] });
    for (const _ of [1, 2]) {
      expect((await job.call("POST", "/backfill", { from: ticks[0], to: ticks[3] })).body.ticks).toBe(4);
      await until(job.read, ({ backfill, activeRuns }) => backfill === null && activeRuns === 0);
    }
    expect(job.requests.map(({ body }) => body.schedule.scheduledAt)).toEqual([ticks[1], ticks[0], ticks[2], ticks[3]]);
    const tooMany = await job.call("POST", "/backfill", { from: "2020-01-01T00:00:00Z", to: ticks[0], force: true });
    expect(tooMany.body.detail).toContain("at most 10000");
  });

  test("that keeps failing sends one signed alert, pauses itself, and says when it recovers", async () => {
    const alerts = scene.receiver.endpoint(() => (alerts.requests.length === 1 ? { status: 503 } : {}));
    const fields = { id: "<!channel> & co", notify: { url: alerts.url }, pauseAfterFailures: 3 };
    const job = await scene.subscribe(fields, () => ({ status: 400, body: "<@U1> bad" }));
    for (const _ of [1, 2, 3]) await job.runOnce();
    expect((await job.read()).pause).toMatchObject({ by: "belfry", reason: "3 runs failed in a row." });
    job.endpoint.answer = () => ({});
    await job.runOnce();

    const types = await until(
      () => typesOf(alerts),
      (all) => all.length >= 4,
    );
    expect(types).toEqual(["failing", "failing", "paused", "recovered"].map((type) => `subscription.${type}`));
    const { secret } = (await scene.api("GET", `/v1/agents/${job.agent}/signing-secret`)).body;
    const link = `https://belfry.example.com/subscription?agent=${job.agent}&id=%3C%21channel%3E+%26+co&run=${alerts.requests[0].body.runId}`;
    expect(new Webhook(secret).verify(alerts.requests[1].raw, alerts.requests[1].headers)).toMatchObject({
      id: alerts.requests[0].body.id,
      subscription: "<!channel> & co",
      text: `Belfry (cron-eu): ${job.agent}/&lt;!channel&gt; &amp; co is failing. HTTP 400: &lt;@U1&gt; bad ${link.replaceAll("&", "&amp;")}`,
      link,
    });
  });

  test("that is held up by a waiting run says so once, to NOTIFY_URL by default", async () => {
    const job = await scene.subscribe({ target: { type: "engine" } }, () => ({ body: { status: "waiting" } }));
    const { id } = await job.reaches((await job.trigger()).id, "waiting");
    for (const _ of [1, 2, 3]) await job.trigger();
    const own = () => defaultAlerts.requests.map(({ body }) => body).filter(({ agent }) => agent === job.agent);
    expect(await until(own, (alerts) => alerts.length > 0)).toMatchObject([
      { type: "subscription.waiting", runId: id },
    ]);
  });
});
