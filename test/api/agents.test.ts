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
