import { beforeAll, describe, expect, test } from "vitest";
import { pathOf, ROUTES } from "../../src/contract/routes.ts";
import { SIGNING_KEY, TOKEN } from "../support/belfry.ts";
import { postReport, until, useScene } from "../support/scene.ts";

const scene = useScene();
const HEADER_VALUE = "header-value-that-is-secret";
const PATH_SECRET = "path-that-is-secret";

// Written out, so that a route whose access is loosened in the table fails here.
const OPEN = ["health", "openapi"];
const READABLE = [
  "overview",
  "preview",
  "listSubscriptions",
  "getSubscription",
  "listRuns",
  "getRun",
  "listAgents",
  "getAgent",
];
const WITHOUT_AGENT = ["overview", "preview", "listSubscriptions", "listAgents"];

const tokens = {};
let victim: unknown;
let params: unknown;

const newKey = async (fields) =>
  (await scene.api("POST", "/v1/keys", { name: "key", access: "write", ...fields })).body;
const call = (name, token) => {
  const { method } = ROUTES[name];
  const body = name === "preview" ? { cron: "0 0 * * *" } : name === "report" ? { status: "running" } : {};
  return scene.api(method, pathOf(name, params), method === "GET" ? undefined : body, { token });
};

beforeAll(async () => {
  const endpoint = scene.receiver.endpoint(() => ({ body: { status: "running" } }));
  const target = { type: "engine", url: `${endpoint.url}/${PATH_SECRET}`, headers: { "x-api-key": HEADER_VALUE } };
  victim = await scene.subscribe({ agent: "victim", overlap: "allow", target, notify: { url: target.url } });
  const runs = [await victim.trigger(), await victim.trigger()];
  await until(victim.runs, (all) => all.every(({ attempts }) => attempts[0].outcome === "accepted"));
  const tokenOf = ({ id }) => endpoint.requests.find(({ body }) => body.runId === id).body.callback.token;

  const revoked = await newKey({});
  await scene.api("DELETE", `/v1/keys/${revoked.id}`);
  const read = await newKey({ access: "read" });
  params = { agent: "victim", id: victim.id, run: runs[0].id, key: read.id };
  Object.assign(tokens, {
    none: "",
    revoked: revoked.key,
    read: read.key,
    otherAgent: (await newKey({ agent: "neighbour" })).key,
    ownRun: tokenOf(runs[0]),
    otherRun: tokenOf(runs[1]),
  });
});

describe.for(Object.keys(ROUTES))("%s", (name) => {
  const statusFor = (allowed, refusal) => (OPEN.includes(name) || allowed.includes(name) ? 200 : refusal);

  test.for([
    ["none", statusFor([], 401)],
    ["revoked", statusFor([], 401)],
    ["otherRun", statusFor([], 401)],
    ["ownRun", statusFor(["report"], 401)],
    ["read", statusFor(READABLE, 403)],
    ["otherAgent", statusFor(WITHOUT_AGENT, 403)],
  ])("with the token %s answers %i, changes nothing and gives nothing away", async ([holder, status]) => {
    const before = await victim.read();
    const reply = await call(name, tokens[holder]);
    expect(reply.status, reply.text).toBe(status);
    expect(await victim.read()).toEqual(before);
    for (const secret of [HEADER_VALUE, PATH_SECRET, TOKEN, SIGNING_KEY, "whsec_", "brt_", "bfk_"]) {
      expect(reply.text).not.toContain(secret);
    }
    if (holder === "otherAgent") expect(reply.text).not.toContain("victim");
  });
});

test("a write key changes its own agent, but gets no header values and makes no keys", async () => {
  const { key: token, id } = await newKey({ name: "deploys", agent: "victim" });
  const as = (method, path, body?) => scene.api(method, path, body, { token });
  expect((await as("POST", `${victim.path}/pause`)).body.pause.by).toBe("deploys");
  expect((await as("GET", `${victim.path}?secrets=true`)).status).toBe(403);
  expect((await as("GET", "/v1/subscriptions?secrets=true")).status).toBe(403);
  expect((await as("GET", "/v1/subscriptions?agent=neighbour")).status).toBe(403);
  expect((await as("POST", "/v1/keys", { name: "mine", access: "write" })).status).toBe(403);
  expect((await victim.call("GET", "?secrets=true")).body.target.headers).toEqual({ "x-api-key": HEADER_VALUE });

  const listed = await scene.api("GET", "/v1/keys");
  expect(listed.body.keys).toContainEqual(expect.objectContaining({ id, name: "deploys" }));
  expect(listed.text).not.toContain(token);
});

test("what a target echoes of its credentials reaches no run, log or alert", async () => {
  const alerts = scene.receiver.endpoint();
  const endpoint = scene.receiver.endpoint(({ headers, body }) => ({
    status: body.payload,
    body: {
      status: "running",
      logs: [headers.authorization],
      url: body.payload === 400 && target.url,
      token: body.callback.token,
    },
  }));
  const target = {
    type: "engine",
    url: `${endpoint.url}/${PATH_SECRET}`,
    headers: { authorization: `Bearer ${HEADER_VALUE}` },
  };
  const job = await scene.subscribe({ target, notify: { url: alerts.url } });
  await job.runOnce({ payload: 400 });
  const { id } = await job.trigger({ payload: 200 });
  await until(
    () => job.run(id),
    ({ logs }) => logs.length > 0,
  );
  await postReport(endpoint.requests[1], {
    status: "failed",
    error: `bad key ${HEADER_VALUE}`,
    result: { [HEADER_VALUE]: [HEADER_VALUE] },
  });
  await until(
    () => alerts.requests,
    (requests) => requests.length > 0,
  );

  const shown = JSON.stringify([await job.runs(), (await job.read()).lastRun, alerts.requests, scene.belfry.logs]);
  expect(shown).toContain("bad key [redacted]");
  for (const secret of [HEADER_VALUE, PATH_SECRET, "brt_"]) expect(shown).not.toContain(secret);
});
