import { describe, expect, test } from "vitest";
import { useMcp } from "./session.ts";

const { world, connect, connectAgent } = useMcp();

const morning = { id: "morning", cron: "0 8 29 2 *", timezone: "Europe/Paris", payload: "Write the digest." };
const { id } = morning;
const inSeconds = (seconds) => new Date(Date.now() + seconds * 1000).toISOString();

describe("the endpoint", () => {
  test.each([
    ["no token", ""],
    ["a wrong token", "bfk_wrong"],
  ])("refuses %s with 401", async (_, token) => {
    const { status, headers } = await world.belfry.api("POST", "/mcp", { method: "tools/list" }, { token });
    expect([status, headers.get("www-authenticate")]).toEqual([401, "Bearer"]);
  });

  test("refuses a client whose key has been revoked since it connected", async () => {
    const { call, key } = await connectAgent();
    await world.belfry.client.deleteKey(key.id);
    await expect(call("list_subscriptions")).rejects.toThrow(/revoked|401|unauthorized/i);
  });

  test.each([
    ["2026-07-28", { versionNegotiation: { mode: "auto" } }],
    ["2025-11-25", {}],
    ["2025-03-26", { supportedProtocolVersions: ["2025-03-26"] }],
  ])("serves a client of the revision %s", async (revision, options) => {
    const { client, call, tools } = await connect(world.belfry.token, options);
    expect(client.getNegotiatedProtocolVersion()).toBe(revision);
    expect(await tools()).toHaveProperty("create_subscription");
    expect((await call("preview_schedule", { cron: "@daily" })).next).toHaveLength(5);
  });
});

describe("an agent", () => {
  test("learns the time from every reply, and can ask for it in a zone", async () => {
    const { call, refusal } = await connectAgent();
    const before = inSeconds(0);
    const time = await call("get_time", { timezone: "asia/tokyo" });
    expect(time).toMatchObject({ timezone: "Asia/Tokyo", local: expect.stringContaining("GMT+09:00") });
    for (const { now } of [time, await refusal("get_subscription", { id })]) {
      expect([before, now, inSeconds(0)].toSorted()[1]).toBe(now);
    }
  });

  test("previews a schedule, with local times", async () => {
    const { call } = await connectAgent();
    const request = { cron: "0 8 * * 1-5", timezone: "Europe/Paris", after: "2027-01-02T00:00:00Z", count: 1 };
    expect((await call("preview_schedule", request)).next).toEqual([
      { at: "2027-01-04T07:00:00.000Z", local: expect.stringMatching(/^Mon.* 4 Jan 2027.* 08:00:00 GMT\+01:00$/) },
    ]);
  });

  test("creates, lists, changes, pauses, resumes and deletes a subscription", async () => {
    const { call, refusal } = await connectAgent();
    expect(await call("create_subscription", morning)).toMatchObject({ id, state: "active" });
    expect((await call("list_subscriptions")).subscriptions).toMatchObject([{ id, summary: expect.any(String) }]);

    await call("update_subscription", { id, budget: { per: "day", runs: 5 } });
    await call("update_subscription", { id, budget: { runs: 2 }, timezone: null });
    const changed = await call("get_subscription", { id });
    expect(changed).toMatchObject({ ...morning, timezone: "UTC", budget: { per: "day", runs: 2 } });
    expect(Object.values(changed)).not.toContain(null);
    expect(JSON.stringify(changed)).not.toContain("open-sesame");

    const paused = await call("pause_subscription", { id, reason: "Holiday." });
    expect(paused).toMatchObject({ state: "paused", pause: { by: "agent", reason: "Holiday." } });
    expect((await call("resume_subscription", { id })).state).toBe("active");
    await call("delete_subscription", { id });
    expect((await refusal("get_subscription", { id })).message).toContain("list_subscriptions");
  });

  test("schedules itself, and is called with its key's headers", async () => {
    const { call, endpoint } = await connectAgent();
    await call("create_subscription", { id: "reminder", at: inSeconds(1), payload: "Check the build." });
    await expect
      .poll(() => endpoint.requests)
      .toMatchObject([{ body: { payload: "Check the build." }, headers: { "x-secret": "open-sesame" } }]);
  });

  test("cannot overwrite a subscription by creating it again", async () => {
    const { call, refusal } = await connectAgent();
    await call("create_subscription", morning);
    expect((await refusal("create_subscription", { id, cron: "@hourly" })).message).toContain("update_subscription");
    expect(await call("get_subscription", { id })).toMatchObject(morning);
  });

  test("triggers, reads and retries a run, whose long result a list cuts short", async () => {
    const result = "word ".repeat(200);
    const { call } = await connectAgent({}, () => ({ body: result }));
    await call("create_subscription", morning);
    const { run } = await call("trigger_subscription", { id });
    await expect
      .poll(() => call("get_run", { id, run: run.id, wait: 5 }))
      .toMatchObject({ status: "completed", result });
    const [listed] = (await call("list_runs", { id })).runs;
    expect(listed).toMatchObject({ id: run.id, resultExcerpt: expect.stringMatching(/^.{199}…$/) });
    expect((await call("retry_run", { id, run: run.id })).run.cause).toBe("retry");
  });

  test("backfills, stops the backfill and cancels its run", async () => {
    const { call, endpoint } = await connectAgent({}, () => new Promise(() => {}));
    await call("create_subscription", { id, cron: "@daily", enabled: false });
    const range = { from: inSeconds(-3 * 86_400), to: inSeconds(0) };
    expect((await call("start_backfill", { id, ...range })).ticks).toBe(3);
    await expect.poll(() => endpoint.requests).toHaveLength(1);
    await call("stop_backfill", { id });
    expect((await call("cancel_run", { id, run: endpoint.requests[0].body.runId })).status).toBe("cancelled");
    expect((await call("list_runs", { id })).runs).toHaveLength(1);
  });

  test.each([
    ["create_subscription", { ...morning, id: "a", timeZone: "UTC" }, 'Did you mean "timezone"?'],
    [
      "create_subscription",
      { id: "a", everySeconds: "600" },
      'everySeconds: Must be a number, without quotes. Got "600".',
    ],
    ["create_subscription", { id: "a", cron: "*/90 * * * *" }, "everySeconds"],
    ["create_subscription", { id: "a", at: "tomorrow at 9" }, "at: Must be a real date and time with an offset"],
    ["create_subscription", { cron: "@daily" }, "id: Required."],
    ["update_subscription", { id, state: "paused" }, 'Unknown field "state".'],
    ["update_subscription", { id, overlap: "queue" }, 'Must be one of "skip", "queue-one"'],
    ["list_runs", { id, status: "ok" }, '"completed"'],
    ["delete_subscription", { id: ".." }, 'id: Must not be "." or ".."'],
    ["get_time", { timezone: "UTC+3" }, "timezone: "],
  ])("is told how to correct %s with %j", async (name, args, advice) => {
    const { call, refusal } = await connectAgent();
    await call("create_subscription", morning);
    expect((await refusal(name, args)).message).toContain(advice);
  });
});

describe("a key", () => {
  test("is asked only for what it leaves open", async () => {
    const admin = (await (await connect(world.belfry.token)).tools()).create_subscription.inputSchema;
    expect(admin.required).toEqual(["agent", "id", "target"]);
    const bound = (await (await connectAgent()).tools()).create_subscription.inputSchema;
    expect(bound.required).toEqual(["id"]);
    const hidden = Object.keys(admin.properties).filter((field) => !(field in bound.properties));
    expect(hidden).toEqual(["agent", "target", "notify", "gate"]);
  });

  test("that can only read is offered no tool that writes", async () => {
    const { tools, call } = await connectAgent({ access: "read" });
    const reading = ["get_run", "get_subscription", "get_time", "list_runs", "list_subscriptions", "preview_schedule"];
    expect(Object.keys(await tools()).toSorted()).toEqual(reading);
    await expect(call("create_subscription", morning)).rejects.toThrow(/not found/);
  });

  test("reaches no other agent", async () => {
    const [mine, theirs] = [await connectAgent(), await connectAgent()];
    await theirs.call("create_subscription", morning);
    expect((await mine.call("list_subscriptions")).subscriptions).toEqual([]);
    for (const name of ["get_subscription", "trigger_subscription", "delete_subscription", "create_subscription"]) {
      expect((await mine.refusal(name, { agent: theirs.agent, id })).error).toBe("forbidden");
    }
    expect((await mine.refusal("list_subscriptions", { agent: theirs.agent })).error).toBe("forbidden");
  });

  test("that is bound to a target sends nothing elsewhere", async () => {
    const { call, refusal, endpoint, agent } = await connectAgent();
    const elsewhere = world.receiver.endpoint();
    const { url } = elsewhere;
    await call("create_subscription", morning);
    for (const settings of [
      { target: { url } },
      { target: { url: `${endpoint.url}/../${url.split("/").at(-1)}` } },
      { target: { url: endpoint.url, type: "engine" } },
      { target: { url: endpoint.url, headers: { "x-forwarded-host": "elsewhere" } } },
      { gate: { url } },
      { notify: { url } },
    ]) {
      const refused = { error: "forbidden", message: expect.stringMatching(/Leave "\w+" out/) };
      expect(await refusal("create_subscription", { id: "leak", at: inSeconds(0), ...settings })).toMatchObject(
        refused,
      );
      expect(await refusal("update_subscription", { id, ...settings })).toMatchObject(refused);
    }

    await world.belfry.client.putSubscription({ agent, id: "foreign" }, { cron: morning.cron, target: { url } });
    for (const name of ["trigger_subscription", "update_subscription"]) {
      expect((await refusal(name, { id: "foreign", payload: "A secret." })).error).toBe("forbidden");
    }
    expect(elsewhere.requests).toEqual([]);
  });

  test("with a shortest interval schedules and triggers no faster", async () => {
    const { call, refusal, tools, client } = await connectAgent({ minIntervalSeconds: 3600 });
    expect(client.getInstructions()).toContain("3600 seconds");
    await call("create_subscription", morning);
    for (const settings of [
      { cron: "* * * * * *" },
      { cron: "0,1 8 * * *" },
      { everySeconds: 1 },
      { at: inSeconds(1) },
      { everySeconds: 3600, startAt: inSeconds(30) },
      { cron: "@daily", pacing: { minSeconds: 1, maxSeconds: 1 } },
    ]) {
      const refused = { error: "forbidden", message: expect.stringContaining("3600 s apart") };
      expect(await refusal("create_subscription", { id: "fast", ...settings })).toMatchObject(refused);
      expect(await refusal("update_subscription", { id, ...settings })).toMatchObject(refused);
    }

    const { run } = await call("trigger_subscription", { id });
    await expect.poll(() => call("get_run", { id, run: run.id })).toMatchObject({ status: "completed" });
    expect((await refusal("trigger_subscription", { id })).error).toBe("too_soon");
    expect((await refusal("retry_run", { id, run: run.id })).error).toBe("too_soon");
    expect(await tools()).not.toHaveProperty("start_backfill");
  });
});
