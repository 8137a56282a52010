import { describe, expect, test } from "vitest";
import { subscriptionPath } from "../support/belfry.ts";
import { FAR_OFF, useScene } from "../support/scene.ts";

const scene = useScene();
const defaults = { ...FAR_OFF, target: { url: "http://127.0.0.1:9/never-called" } };
const NOTHING = { created: [], updated: [], unchanged: [], removed: [], rejected: [] };

const declare = async (agent, subscriptions, query = "") =>
  (await scene.api("PUT", `/v1/agents/${agent}${query}`, { defaults, subscriptions })).body;
const idsOf = async (agent) =>
  (await scene.api("GET", `/v1/subscriptions?agent=${agent}`)).body.subscriptions.map(({ id }) => id);

describe.concurrent("a declaration", () => {
  test("creates, updates and removes its own, and leaves what the API made", async () => {
    const { agent } = await scene.subscribe({ id: "by-hand" });
    expect(await declare(agent, [{ id: "a" }, { id: "b" }, { cron: "0 0 29 2 *" }])).toEqual({
      ...NOTHING,
      created: ["a", "b", "cron:0 0 29 2 *"],
    });

    const next = [{ id: "a" }, { id: "b", name: "B" }, { id: "c" }];
    const expected = { created: ["c"], updated: ["b"], unchanged: ["a"], removed: ["cron:0 0 29 2 *"], rejected: [] };
    expect(await declare(agent, next, "?dryRun=true")).toEqual(expected);
    expect(await idsOf(agent)).toEqual(["a", "b", "by-hand", "cron:0 0 29 2 *"]);
    expect(await declare(agent, next)).toEqual(expected);
    expect(await idsOf(agent)).toEqual(["a", "b", "by-hand", "c"]);
  });

  test("rejects a bad entry visibly, and leaves its stored subscription alone", async () => {
    const agent = scene.newAgent();
    await declare(agent, [{ id: "a", name: "kept" }, { id: "b" }, { id: "c" }]);
    const entries = [
      { id: "a", cron: "*/90 * * * *" },
      { id: "b", loadError: "SyntaxError" },
      { id: "c" },
      { id: "c" },
      7,
      { id: "d" },
    ];
    const declared = await declare(agent, entries);
    expect(declared).toMatchObject({ created: ["d"], removed: [] });
    expect(declared.rejected).toMatchObject([
      { id: "a", schedule: "*/90 * * * *", reason: expect.stringContaining("everySeconds") },
      { id: "b", reason: "SyntaxError" },
      { id: "c", reason: expect.stringContaining("2 entries") },
      { id: "(entry 5)" },
    ]);
    expect((await scene.api("GET", subscriptionPath(agent, "a"))).body).toMatchObject({
      name: "kept",
      source: "declared",
    });
    expect((await scene.api("GET", `/v1/agents/${agent}`)).body.rejected).toEqual(declared.rejected);
    expect((await scene.api("GET", "/v1/overview")).body.rejected).toEqual(expect.arrayContaining(declared.rejected));

    await declare(agent, [{ id: "a" }]);
    expect((await scene.api("GET", `/v1/agents/${agent}`)).body).toMatchObject({ subscriptions: 1, rejected: [] });
  });

  test.each([
    ["the name of its id", [{ id: "b" }, { Id: "a" }]],
    ["the type of its id", [{ id: "b" }, { id: 42 }]],
    ["its shape", [{ id: "b" }, '{"id": "a"}']],
    ["the folder", [{ id: "eslint.config", loadError: "Exports no job." }]],
  ])("removes nothing while an entry may be a stored one with a slip in %s", async (_, entries) => {
    const agent = scene.newAgent();
    await declare(agent, [{ id: "a" }, { id: "b" }]);
    expect(await declare(agent, entries)).toMatchObject({
      removed: [],
      rejected: [{ reason: expect.stringContaining("Nothing is added or removed until") }],
    });
    expect(await idsOf(agent)).toEqual(["a", "b"]);
  });

  test("keeps a subscription whose expression has a slip, and adds nothing that could run beside it", async () => {
    const agent = scene.newAgent();
    await declare(agent, [{ cron: "0 2 29 2 *" }, { id: "old" }, { id: "kept" }]);
    const entries = [{ cron: "0 25 29 2 *" }, { id: "renamed" }, { id: "kept", name: "Kept" }];
    for (const query of ["?dryRun=true", ""]) {
      expect(await declare(agent, entries, query)).toMatchObject({
        ...NOTHING,
        updated: ["kept"],
        rejected: [
          { id: "cron:0 25 29 2 *", reason: expect.stringContaining("Nothing is added or removed until") },
          { id: "renamed", reason: expect.stringContaining('"cron:0 25 29 2 *"') },
        ],
      });
    }
    expect(await idsOf(agent)).toEqual(["cron:0 2 29 2 *", "kept", "old"]);
  });

  test("does not take a faulty expression for a subscription that has a name", async () => {
    const agent = scene.newAgent();
    await declare(agent, [{ id: "a" }]);
    const declared = await declare(agent, [{ id: "b" }, { cron: "0 25 29 2 *" }]);
    expect(declared).toMatchObject({ created: ["b"], removed: ["a"], rejected: [{ id: "cron:0 25 29 2 *" }] });
  });

  test("removes what was left out beside a rejected entry that says which it is", async () => {
    const agent = scene.newAgent();
    await declare(agent, [{ id: "a" }, { id: "b" }, { cron: "0 0 29 2 *" }]);
    const entries = [{ id: "b" }, { id: "new", overlap: "never" }, { cron: "0 0 29 2 *", overlap: "never" }];
    expect((await declare(agent, entries)).removed).toEqual(["a"]);
  });

  test.each(["", "Cron", "cron "])("takes the channel %j for a slip, and not for another one", async (channel) => {
    const agent = scene.newAgent();
    await declare(agent, [{ id: "a" }]);
    expect(await declare(agent, [{ id: "a", channel }])).toMatchObject({
      removed: [],
      rejected: [{ id: "a", reason: expect.stringContaining('This channel is "cron"') }],
    });
  });

  test("ignores the entries of another channel", async () => {
    const entries = [
      { id: "here", channel: "cron" },
      { id: "there", channel: "cron-eu", cron: "nonsense" },
    ];
    expect(await declare(scene.newAgent(), entries)).toEqual({ ...NOTHING, created: ["here"] });
  });

  test("overwrites an edit, but not a pause", async () => {
    const agent = scene.newAgent();
    const path = subscriptionPath(agent, "a");
    await declare(agent, [{ id: "a" }]);
    await scene.api("PATCH", path, { name: "edited" });
    await scene.api("POST", `${path}/pause`);
    expect((await declare(agent, [{ id: "a" }])).updated).toEqual(["a"]);
    expect((await scene.api("GET", path)).body).toMatchObject({ name: null, state: "paused" });
  });
});

test("an agent is paused, resumed and deleted in pages", async () => {
  await declare("whole", [{ id: "a" }, { id: "b" }, { id: "c" }, { id: "bad", overlap: "never" }]);
  await declare("whole-other", [{ id: "a" }]);
  const tally = async () => (await scene.api("GET", "/v1/agents/whole")).body;

  const first = (await scene.api("POST", "/v1/agents/whole/pause?limit=2", { reason: "audit" })).body;
  const second = (await scene.api("POST", `/v1/agents/whole/pause?cursor=${first.nextCursor}`)).body;
  expect([first.ids, second]).toEqual([["a", "b"], { ids: ["c"], nextCursor: null }]);
  expect((await tally()).paused).toBe(3);
  await scene.api("POST", "/v1/agents/whole/resume");
  expect((await tally()).paused).toBe(0);

  expect((await scene.api("DELETE", "/v1/agents/whole")).body.ids).toEqual(["a", "b", "c"]);
  expect((await tally()).code).toBe("not_found");
  const agents = await Array.fromAsync(scene.belfry.client.agents({ limit: 2 }));
  expect(agents.map(({ agent }) => agent).filter((agent) => agent.startsWith("whole"))).toEqual(["whole-other"]);
});

test("pausing and resuming an agent leaves each subscription as it was", async () => {
  const { client } = scene.belfry;
  const agent = scene.newAgent();
  const off = { enabled: false };
  await declare(agent, [
    { id: "forced", ...off },
    { id: "held" },
    { id: "held-later" },
    { id: "off", ...off },
    { id: "on" },
  ]);
  await client.resume({ agent, id: "forced" });
  await client.pause({ agent, id: "held" }, { reason: "audit" });
  const read = async () =>
    (await client.listSubscriptions({ agent })).subscriptions.map(({ id, state, override, pause }) =>
      [id, state, override, pause?.reason].filter(Boolean).join(" "),
    );

  await client.pauseAgent(agent, { reason: "maintenance" });
  await client.pauseAgent(agent, { reason: "maintenance" });
  await client.pause({ agent, id: "held-later" });
  expect(await client.resumeAgent(agent)).toEqual(["forced", "on"]);
  await client.resumeAgent(agent);
  expect(await read()).toEqual([
    "forced active resumed",
    "held paused paused audit",
    "held-later paused paused",
    "off paused",
    "on active",
  ]);
});

test("resuming an agent restarts the subscriptions that paused themselves", async () => {
  const { client } = scene.belfry;
  const name = { agent: scene.newAgent(), id: "gone" };
  const { url } = scene.receiver.endpoint(() => ({ status: 410 }));
  await client.putSubscription(name, { ...FAR_OFF, target: { url } });
  await client.trigger(name);
  await expect.poll(async () => (await client.getSubscription(name)).state).toBe("paused");
  expect(await client.resumeAgent(name.agent)).toEqual(["gone"]);
});

test.each(["subscriptions/..", ""])("a DELETE that ends in %j does not delete the agent", async (rest) => {
  const agent = scene.newAgent();
  await declare(agent, [{ id: "a" }]);
  expect((await scene.api("DELETE", `/v1/agents/${agent}/${rest}`)).status).toBe(404);
  expect(await idsOf(agent)).toEqual(["a"]);
});
