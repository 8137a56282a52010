import * as fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { LIMITS } from "../../src/contract/limits.ts";
import { pathOf, ROUTES } from "../../src/contract/routes.ts";
import { definitionInput } from "../../src/contract/schemas/definition.ts";
import { problem } from "../../src/contract/schemas/replies.ts";
import { report } from "../../src/contract/schemas/report.ts";
import { BODIES, QUERIES, SETTINGS_BODIES } from "../../src/contract/schemas/requests.ts";
import { awkwardValue, objectWith } from "../support/arbitraries.ts";
import { TOKEN } from "../support/belfry.ts";
import { FAR_OFF, useScene } from "../support/scene.ts";

// Only a host that no generated text names is allowed, so nothing generated is ever called.
const scene = useScene({ ALLOWED_TARGET_HOSTS: "127.0.0.1" });
let job: unknown;

beforeAll(async () => {
  job = await scene.subscribe();
});

const nested = (levels) => `${"[".repeat(levels)}${"]".repeat(levels)}`;

describe("a refusal names the field, the rule and the fix, and changes nothing", () => {
  test.for([
    [{ timeZone: "UTC" }, "timeZone", 'Did you mean "timezone"?'],
    [{ schedule: "0 9 * * *" }, "schedule", 'Did you mean "cron"?'],
    [{ timeout: 5 }, "timeout", 'Did you mean "timeoutSeconds"?'],
    [{ catchUp: { polcy: "all" } }, "catchUp.polcy", 'Did you mean "policy"?'],
    [{ overlap: "forbid" }, "overlap", '"queue-one", "queue-all", "replace", "allow". Got "forbid".'],
    [{ at: null, everySeconds: "60" }, "everySeconds", 'Must be a number, without quotes. Got "60".'],
    [{ at: null, everySeconds: 0 }, "everySeconds", "Must be at least 1. Got 0."],
    [{ at: "2099-01-01T08:00:00" }, "at", "with an offset"],
    [{ at: "2099-02-30T08:00:00Z" }, "at", "a real date"],
    [{ at: "2101-01-01T00:00:00Z" }, "at", "2100"],
    [{ at: null, cron: "*/90 * * * *" }, "cron", "everySeconds"],
    [{ at: null, cron: "0,".repeat(501) }, "cron", "at most 1000 characters"],
    [{ timeoutSeconds: 841 }, "timeoutSeconds", '"engine"'],
    [{ catchUp: { limit: 101 } }, "catchUp.limit", "at most 100. Got 101."],
    [{ payload: "x".repeat(LIMITS.payloadBytes) }, "payload", "256 KiB"],
    [{ payload: JSON.parse(nested(65)) }, "payload", "64 levels"],
    [{ payload: { ids: [JSON.parse("1234567890123456789")] } }, "payload", "as text"],
    [{ exclude: Array(100_000).fill(1) }, "exclude", "at most 500 entries"],
    [{ exclude: Array(26).fill("* 3 * * *") }, "exclude.25", "At most 25"],
    [{ budget: { per: "day" } }, "budget", "at least one"],
    [{ target: "http://127.0.0.1/" }, "target", 'Must be an object, such as {"url": '],
    [{ notify: "http://127.0.0.1/" }, "notify", 'Must be an object, such as {"url": '],
    [{ headers: {} }, "headers", 'Did you mean "target.headers"?'],
    [{ target: { url: "example.com/hook" } }, "target.url", "whole URL"],
    [{ target: { url: "http://me:pw@127.0.0.1/" } }, "target.url", "password"],
    [{ target: { url: "https://example.com/" } }, "target.url", "ALLOWED_TARGET_HOSTS"],
    [{ gate: { url: "https://example.com/" } }, "gate.url", "ALLOWED_TARGET_HOSTS"],
    [{ notify: { url: "https://example.com/" } }, "notify.url", "ALLOWED_TARGET_HOSTS"],
    [{ target: { url: "http://127.0.0.1/", headers: { a: "x\r\nb: y" } } }, "target.headers.a", "one line"],
    [
      { target: { url: "http://127.0.0.1/", headers: { "Webhook-Id": "x" } } },
      "target.headers.Webhook-Id",
      "sets this header",
    ],
    [{ target: { url: "http://127.0.0.1/", type: "langgraph" } }, "target.assistantId", "name of its graph"],
  ])("%#: on $1", async ([change, field, words]) => {
    const before = await job.read();
    const { status, headers, body } = await job.call("PUT", "", { ...job.definition, ...change });
    expect([status, headers.get("content-type")]).toEqual([400, "application/problem+json"]);
    expect(body.errors).toEqual([{ field, message: expect.stringContaining(words) }]);
    expect(await job.read()).toEqual(before);
  });

  test.for([
    ["PUT", "/v1/agents/-x/subscriptions/a", {}, 400, "starting with a letter or digit"],
    ["PUT", "/v1/agents/a/subscriptions/%00", {}, 400, "control characters"],
    ["PUT", `/v1/agents/a/subscriptions/${"x".repeat(129)}`, {}, 400, "at most 128"],
    ["PUT", "/v1/agents/a/subscriptions/a", "{'cron': 1}", 400, "double quotes"],
    ["PUT", "/v1/agents/a/subscriptions/a", `{"payload":${nested(1_000_000)}}`, 400, "64 levels"],
    ["PUT", "/v1/agents/a/subscriptions/a", " ".repeat(LIMITS.requestBytes + 1), 413, "4 MiB"],
    ["PUT", "/v1/agents/a", { subscriptions: Array(251).fill({}) }, 400, "at most 250"],
    ["PUT", "/v1/agents/a/subscriptions/a", "./body.json", 400, "-d @file.json"],
    ["GET", "/v1/subscriptions?state=failing", undefined, 400, "?health=failing"],
    ["GET", "/v1/subscriptions?state=off", undefined, 400, '"paused"'],
    ["PUT", "/v1/agents/a", {}, 400, "subscriptions: Required"],
    ["PUT", "/v1/agents/a?dryrun=true", { subscriptions: [] }, 400, 'Did you mean "dryRun"?'],
    ["GET", "/v1/subscriptions?cursor=zzz", undefined, 400, "nextCursor"],
    ["GET", "/v1/agents/a/subscriptions/a/b", undefined, 404, "%2F"],
    ["POST", "/v1/subscriptions", {}, 405, "GET"],
    ["GET", "/v1/agents/a/subscriptions", undefined, 405, "/v1/subscriptions?agent="],
  ])("%#: %s", async ([method, path, body, status, words]) => {
    expect(await scene.api(method, path, body)).toMatchObject({
      status,
      body: { detail: expect.stringContaining(words) },
    });
  });

  test.for([
    [{ state: "paused" }, "/pause"],
    [{ pause: true }, "/pause"],
    [{ paused: true }, "/pause"],
    [{ nextRunAt: FAR_OFF }, "/trigger"],
  ])("the edit %j, which would do nothing, is pointed to its route", async ([change, route]) => {
    const { status, body } = await job.call("PATCH", "", change);
    expect([status, body.detail]).toEqual([400, expect.stringContaining(route)]);
    const declared = await scene.api("PUT", "/v1/agents/a?dryRun", {
      subscriptions: [{ ...job.definition, id: "a", ...change }],
    });
    expect(declared.body.rejected).toMatchObject([{ reason: expect.stringContaining(route) }]);
  });

  test.for([
    ["$BELFRY_TOKEN", "double quotes"],
    [" ", "not set"],
    ["bfk_unknown", "revoked"],
    ["mistyped", "BELFRY_TOKEN"],
  ])("the token %j is refused with its likely cause", async ([token, words]) => {
    const { status, body } = await job.call("GET", "", undefined, { token });
    expect([status, body.detail]).toEqual([401, expect.stringContaining(words)]);
  });

  test("a dry run whose flag has no value is still a dry run, or refused", async () => {
    await scene.api("PUT", "/v1/agents/dry?dryRun", { subscriptions: [{ ...job.definition, id: "a" }] });
    expect((await scene.api("GET", "/v1/agents/dry")).status).toBe(404);
  });
});

describe("input as people type and save it", () => {
  test.for([
    "2099-06-01T10:00:00+02:00",
    "2099-06-01 10:00 +0200",
    "2099-06-01t08:00z",
    " 2099-06-01T08:00:00.000000Z\n",
    "2099-06-01 10:00:00+02",
  ])("the time %j is understood", async (at) => {
    expect((await scene.api("POST", "/v1/preview", { at })).body.next).toEqual(["2099-06-01T08:00:00.000Z"]);
  });

  test("a body with a byte order mark, CRLF, accents and a form's content type is JSON", async () => {
    const body = `\uFEFF${JSON.stringify({ ...job.definition, name: "Résumé" }, null, 2).replaceAll("\n", "\r\n")}\r\n`;
    const headers = { "content-type": "application/x-www-form-urlencoded" };
    expect((await scene.api("PUT", "/v1/agents/saved/subscriptions/a", body, { headers })).body.name).toBe("Résumé");
  });

  test("a body that is not UTF-8 is refused, not stored with its accents lost", async () => {
    const body = Buffer.from(JSON.stringify({ ...job.definition, name: "Résumé" }), "latin1");
    const response = await fetch(scene.belfry.url + job.path, {
      method: "PUT",
      headers: { authorization: `Bearer ${TOKEN}` },
      body,
    });
    expect((await response.json()).detail).toContain("UTF-8");
  });
});

describe.for(Object.keys(ROUTES))("%s", (name) => {
  test("answers any input without a 5xx, and changes nothing when it refuses", async () => {
    const { method, path } = ROUTES[name];
    const own = await scene.subscribe({ enabled: false, target: { type: "engine" } }, () => ({
      body: { status: "running" },
    }));
    const { id: run } = await own.trigger();
    await expect.poll(async () => (await own.run(run)).attempts[0].outcome).toBe("accepted");

    const shape = (name === "report" ? report : (SETTINGS_BODIES[name] ?? BODIES[name]))?.shape ?? {};
    const valid = { ...FAR_OFF, ...own.definition };
    const base = "target" in shape && name !== "createKey" ? valid : name === "report" ? { status: "running" } : {};
    const entries = fc.array(fc.oneof(awkwardValue, objectWith(["id", ...Object.keys(definitionInput.shape)], valid)), {
      maxLength: 3,
    });
    const body = fc.oneof(
      { weight: 6, arbitrary: objectWith(Object.keys(shape), base) },
      { weight: name === "declare" ? 10 : 0, arbitrary: fc.record({ subscriptions: entries }) },
      awkwardValue,
    );
    const query = objectWith(
      Object.keys(QUERIES[name]?.shape ?? {}).filter((field) => field !== "wait"),
      {},
    );
    const mostly = (usual) =>
      fc.oneof({ weight: 8, arbitrary: fc.constant(usual) }, fc.string({ minLength: 3, unit: "grapheme" }));
    const params = fc.record({ agent: mostly(own.agent), id: mostly(own.id), run: mostly(run), key: mostly("key_0") });

    const property = fc.asyncProperty(params, query, body, async (params, query, body) => {
      const before = await own.read();
      const search = new URLSearchParams(Object.entries(query).map(([field, value]) => [field, JSON.stringify(value)]));
      const reply = await scene.api(
        method,
        `${pathOf(name, params)}?${search}`,
        method === "GET" ? undefined : JSON.stringify(body),
      );
      expect(reply.status, reply.text).toBeLessThan(500);
      if (reply.status < 400) return;
      expect(problem.parse(reply.body).status).toBe(reply.status);
      // A run that an earlier input started may end at any moment, which is no change by this one.
      const settled = ({ counters, lastRun, recent, health, activeRuns, backfill, ...rest }) => rest;
      expect(settled(await own.read())).toEqual(settled(before));
    });
    await fc.assert(property, { seed: path.length, numRuns: Object.keys(shape).length > 5 ? 120 : 15 });
  });
});
