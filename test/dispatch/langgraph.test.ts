import { expect, test } from "vitest";
import example from "../../examples/langgraph/subscription.json" with { type: "json" };
import { uuidOf } from "../../src/dispatch/adapters/start-once.ts";
import { callTo, testLifeCycle, useAgentServer } from "./agent-server.ts";
import { startLangGraph } from "./langgraph-server.ts";

const harness = useAgentServer({
  example,
  isStart: ({ method, path }) => method === "POST" && /\/runs(\?|$)/.test(path),
  start: startLangGraph,
});
const { world, proxy, subscribe, trigger, until } = harness;

async function onThread(runId, method, path = "", body = undefined) {
  const url = `${world.server.url}/threads/${uuidOf({ runId })}${path}`;
  const response = await fetch(url, {
    method,
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  return response.status === 200 ? response.json() : [];
}

const statesOf = async (runId) => (await onThread(runId, "GET", "/runs")).map(({ status }) => status);
const slow = { topic: "shipping", seconds: 120 };

testLifeCycle(harness, {
  payloads: { quick: example.payload, slow },
  states: { running: "running", completed: "success", cancelled: "interrupted" },
  statesOf,
});

test.concurrent("the payload is the graph's input, the run's facts its config, and its values the result", async () => {
  const { run, name } = await trigger();
  const { result, logs } = await until(run, "completed");
  expect(result).toMatchObject({
    topic: "shipping",
    messages: [{ content: `Digest of shipping for ${run.scheduledAt}` }],
  });
  const { thread_id, metadata } = await onThread(run.id, "GET");
  expect(logs).toEqual([`LangGraph thread ${thread_id}`]);
  expect(metadata).toMatchObject({ belfry_agent: name.agent, belfry_subscription: name.id, belfry_run_id: run.id });
});

test.concurrent("a text payload arrives as a user's message", async () => {
  const { run } = await trigger({ payload: "Grain prices" });
  expect((await until(run, "completed")).result.messages[0]).toMatchObject({ type: "human", content: "Grain prices" });
});

test.concurrent("a graph that throws fails the run, with the node and its error", async () => {
  const { run } = await trigger({ payload: null });
  expect(await until(run, "failed")).toMatchObject({
    reason: "reported",
    error: expect.stringMatching(/"write".*no topic/),
  });
});

test.concurrent("an interrupted graph is waiting, and is followed to its end when a person resumes it", async () => {
  const { run } = await trigger({ payload: { topic: "shipping", needsApproval: true } });
  expect((await until(run, "waiting")).logs).toContain("May I send the digest?");
  await onThread(run.id, "POST", "/runs", { assistant_id: "digest", command: { resume: "Yes." } });
  expect(await until(run, "completed")).toMatchObject({ result: { approval: "Yes." }, usage: { tokens: 1200 } });
});

test.concurrent("cancelling stops the run with which a person resumed the thread", async ({ expect }) => {
  const { run } = await trigger({ payload: { topic: "shipping", needsApproval: true } });
  await until(run, "waiting");
  await onThread(run.id, "POST", "/runs", { assistant_id: "digest", input: slow });
  await until(run, "running");
  await world.belfry.client.cancelRun(run);
  await expect.poll(() => statesOf(run.id)).toEqual(["success", "interrupted"]);
});

test.concurrent("a graph that someone else cancels cancels the run", async ({ expect }) => {
  const { run } = await trigger({ payload: slow });
  await expect.poll(() => statesOf(run.id)).toEqual(["running"]);
  const [{ run_id }] = await onThread(run.id, "GET", "/runs");
  await onThread(run.id, "POST", `/runs/${run_id}/cancel`);
  expect((await until(run, "cancelled")).reason).toBe("reported");
});

test.concurrent("a run whose thread was deleted is lost", async () => {
  const { run } = await trigger({ payload: { topic: "shipping", needsApproval: true } });
  await until(run, "waiting");
  await onThread(run.id, "DELETE");
  expect((await until(run, "failed")).reason).toBe("lost");
});

test.concurrent("a graph that the server does not have fails the run, which names it", async () => {
  const { run } = await trigger({ target: { assistantId: "digets" } });
  expect((await until(run, "failed")).error).toContain('No assistant found for "digets"');
});

test.concurrent("of attempts that race after a crash, before there is a thread, exactly one starts the graph", async () => {
  const { target, starts } = proxy();
  const call = callTo(target, example.payload);
  await Promise.all([1, 2, 3].map(() => call.start({ uncertain: true })));
  expect(starts()).toHaveLength(1);
});

test.concurrent("a lost reply to the making of the thread costs the run nothing", async () => {
  let losses = 1;
  const { run } = await trigger({}, async ({ request, forward, cut }) => {
    const answer = await forward();
    return request.path === "/threads" && losses-- > 0 ? cut() : answer;
  });
  expect((await until(run, "completed")).attempts).toHaveLength(2);
});

test.concurrent.each([100_000, 5_000_000])("a state of %i bytes completes, with its result cut", async (size) => {
  const { run } = await trigger({}, async ({ forward }) => {
    const { status, body } = await forward();
    return { status, body: body.replace("Digest of", "x".repeat(size)) };
  });
  expect((await until(run, "completed")).result.truncated).toBe(true);
});

test.concurrent("a URL may end in a slash and have a query", async () => {
  const { name, target, requests } = await subscribe();
  await world.belfry.client.patchSubscription(name, { target: { url: `${target.url}/?code=7` } });
  await until((await world.belfry.client.trigger(name)).run, "completed");
  expect(requests.filter(({ path }) => !path.endsWith("code=7"))).toEqual([]);
});

test("the server has connected to nothing but its own pipes", async () => {
  expect(new Set(await world.server.connections())).toEqual(new Set(["pipe"]));
});
