import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { jsonBytes } from "../../src/contract/json.ts";
import { REPLIES } from "../../src/contract/schemas/replies.ts";
import { report } from "../../src/contract/schemas/report.ts";
import { urlObjection } from "../../src/contract/urls.ts";
import { createDispatch } from "../../src/dispatch/dispatch.ts";
import { transmit } from "../../src/dispatch/wire.ts";
import { checkSettings, settingsOf } from "../../src/settings.ts";
import { NOON, subscriptionAtNoon } from "../core/subscription.ts";
import { awkwardValue, objectWith } from "../support/arbitraries.ts";

// Every fetch here is a fake: no request leaves the process.
const SECRETS = { BELFRY_TOKEN: "t".repeat(16), BELFRY_SIGNING_KEY: "k".repeat(16) };
const settings = settingsOf(SECRETS);

function dispatchOver(fetch) {
  const dispatch = createDispatch(settings, fetch);
  return { ...dispatch, start: (call, cues?) => dispatch.start(call, (request) => transmit(fetch, request, cues)) };
}

const REFUSED = [
  "http://example.com/",
  "https://localhost/",
  "https://LOCALHOST./",
  "https://app.localhost/",
  "https://intranet/",
  "https://db.internal/",
  "https://printer.local./",
  "https://127.0.0.1/",
  "https://2130706433/",
  "https://0x7f.1/",
  "https://１２７.0.0.1/",
  "https://192.0.2.1/",
  "https://[::1]/",
  "https://[::ffff:127.0.0.1]/",
  "https://example.com@localhost/",
];

describe("the URL rules", () => {
  test.for(REFUSED)("refuse %s, and nothing is fetched for it by any kind of call", async (url) => {
    expect(urlObjection(url, settings.urlRules)).toEqual(expect.any(String));
    const fetched = [];
    const dispatch = dispatchOver(async (request) => fetched.push(request.url) && new Response());
    const start = subscriptionAtNoon().start();
    for (const type of ["webhook", "engine", "a2a", "langgraph"]) {
      const call = {
        ...start,
        target: { type, url, headers: {}, assistantId: "agent" },
        statusUrl: url,
        cancelUrl: url,
      };
      expect(await dispatch.start(call)).toMatchObject({ kind: "failed", reason: "forbidden_url" });
      await dispatch.gate(call);
      await dispatch.cancel(call);
      if (type !== "webhook") await dispatch.poll(call);
    }
    await dispatch.notify(url, { agent: "agent", id: "evt_1" });
    expect(fetched).toEqual([]);
  });

  test.for([
    ["https://example.com/", true],
    ["https://a.b.example.org:8443/", true],
    ["https://EXAMPLE.com./", true],
    ["https://example.org/", false],
    ["https://sub.example.com/", false],
    ["https://badexample.org/", false],
    ["https://example.com.evil.example/", false],
  ])("with a list of hosts, let %s through: %s", ([url, isAllowed]) => {
    const { urlRules } = settingsOf({ ALLOWED_TARGET_HOSTS: "Example.com, *.example.org" });
    expect(urlObjection(url, urlRules) === null).toBe(isAllowed);
  });

  test("are not lifted by a var that says false, and hold for NOTIFY_URL", () => {
    const env = { ...SECRETS, ALLOW_PRIVATE_TARGETS: "false", NOTIFY_URL: "https://localhost/alerts" };
    expect(checkSettings(settingsOf(env)).problem.detail).toContain("NOTIFY_URL: Must name a public host");
  });

  test("hold past a redirect, which is not followed", async () => {
    const modes = [];
    const dispatch = dispatchOver(
      async ({ redirect }) => modes.push(redirect) && Response.redirect("https://localhost/"),
    );
    expect((await dispatch.start(subscriptionAtNoon().start())).reason).toBe("redirect");
    expect(modes).toEqual(["manual"]);
  });
});

test("a request that is called off before its instant is never sent", async () => {
  const fetched = [];
  const dispatch = dispatchOver(async (request) => fetched.push(request) && new Response());
  await dispatch.start(subscriptionAtNoon().start(), { send: Promise.resolve(false) });
  expect(fetched).toEqual([]);
});

test.for(["webhook", "engine"])("whatever a %s answers, its run stays well-formed and bounded", async (type) => {
  const reports = objectWith(Object.keys(report.shape), { status: "running" });
  const body = fc.oneof(
    { weight: 8, arbitrary: fc.oneof(reports, awkwardValue).map((value) => JSON.stringify(value)) },
    fc.uint8Array(),
    fc.constantFrom(
      `{"status":"completed","result":${"[".repeat(50_000)}${"]".repeat(50_000)}}`,
      `"${"\\u0000".repeat(50_000)}"`,
    ),
  );
  const status = fc.oneof({ weight: 3, arbitrary: fc.constant(200) }, fc.integer({ min: 400, max: 599 }));
  const retryAfter = fc.constantFrom(
    "1",
    "-1",
    "1e99",
    "9".repeat(400),
    "1.2.3",
    "soon",
    "Fri, 31 Dec 9999 23:59:59 GMT",
  );

  const property = fc.asyncProperty(body, status, retryAfter, async (body, status, retryAfter) => {
    const dispatch = dispatchOver(async () => new Response(body, { status, headers: { "retry-after": retryAfter } }));
    const subscription = subscriptionAtNoon({
      target: { type, url: "https://engine.example.com/" },
      timeoutSeconds: 60,
    });
    const call = subscription.start();
    const outcome = await dispatch.start(call);
    subscription.at(NOON, { type: "replied", call, attempt: 1, sentAt: NOON, outcome });
    const [run] = subscription.runs();
    expect(REPLIES.getRun.parse(run).attempts[0].outcome).not.toBeNull();
    expect(jsonBytes(run.result)).toBeLessThanOrEqual(64 * 1024);
  });
  await fc.assert(property, { seed: 7, numRuns: 600 });
});
