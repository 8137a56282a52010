import { expect, test } from "vitest";
import example from "../../examples/a2a/subscription.json" with { type: "json" };
import { uuidOf } from "../../src/dispatch/adapters/start-once.ts";
import { callTo, dispatch, startProgram, testLifeCycle, useAgentServer } from "./agent-server.ts";

const harness = useAgentServer({
  example,
  isStart: ({ body }) => body?.method === "SendMessage",
  async start() {
    const env = { ...process.env, PORT: "0" };
    const { address, stop } = await startProgram(["examples/a2a/agent.ts"], { env }, /listens at (\S+)\n/);
    return { url: address, stop };
  },
});
const { world, proxy, trigger, until } = harness;

async function rpc(method, params) {
  const headers = { "a2a-version": "1.0", "content-type": "application/json" };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
  return (await (await fetch(world.server.url, { method: "POST", headers, body })).json()).result;
}

/** Answers one method in the agent's place. */
function answering(method, answer) {
  return ({ request, forward }) => (request.body.method === method ? { body: answer } : forward());
}

const taskIdOf = ({ logs }) => logs[0].replace("A2A task ", "");

testLifeCycle(harness, {
  payloads: { quick: "Write.", slow: "Write slowly." },
  states: { running: "TASK_STATE_WORKING", completed: "TASK_STATE_COMPLETED", cancelled: "TASK_STATE_CANCELED" },
  statesOf: async (runId) =>
    (await rpc("ListTasks", { contextId: uuidOf({ runId }) })).tasks.map(({ status }) => status.state),
});

test.concurrent("a text payload arrives as text, with the run's facts, and the artifacts are the result", async () => {
  const { run } = await trigger();
  expect(await until(run, "completed")).toMatchObject({
    result: { text: "Done: Write the morning digest.", data: [{ scheduledAt: run.scheduledAt }] },
    usage: { tokens: 1200, usd: 0.02 },
  });
});

test.concurrent("any other payload arrives as data", async () => {
  const ended = await until((await trigger({ payload: { topic: "shipping" } })).run, "completed");
  const { history } = await rpc("GetTask", { id: taskIdOf(ended) });
  expect(history[0].parts).toEqual([{ data: { topic: "shipping" }, mediaType: "application/json" }]);
});

test.concurrent("a failed task fails the run, with the agent's words", async () => {
  const { run } = await trigger({ payload: "Try, and fail." });
  expect(await until(run, "failed")).toMatchObject({ reason: "reported", error: "The news feed is down." });
});

test.concurrent("a task that needs input is waiting, and completes when a person has answered", async () => {
  const { run } = await trigger({ payload: "Write, but ask first." });
  const waiting = await until(run, "waiting");
  expect(waiting.logs).toContain("May I send the digest?");
  const message = { messageId: "answer", taskId: taskIdOf(waiting), role: "ROLE_USER", parts: [{ text: "Yes." }] };
  await rpc("SendMessage", { message });
  expect((await until(run, "completed")).result.text).toBe("Done: Yes.");
});

test.concurrent("a task that waits for too long is cancelled", async ({ expect }) => {
  const { run } = await trigger({ payload: "Write, but ask first.", waitingTimeoutSeconds: 1 });
  const ended = await until(run, "failed");
  expect(ended.reason).toBe("waiting_timeout");
  const read = () => rpc("GetTask", { id: taskIdOf(ended) });
  await expect.poll(read).toMatchObject({ status: { state: "TASK_STATE_CANCELED" } });
});

test.concurrent("a task that someone else cancels cancels the run", async ({ expect }) => {
  const { run } = await trigger({ payload: "Write slowly." });
  await expect.poll(async () => (await world.belfry.client.getRun(run)).logs).toContain("Reading the news.");
  await rpc("CancelTask", { id: taskIdOf(await until(run, "running")) });
  expect((await until(run, "cancelled")).reason).toBe("reported");
});

test.concurrent("a task that the agent does not know is lost", async () => {
  const { target } = proxy();
  const outcome = await dispatch.poll({ ...callTo(target), statusUrl: `${target.url}#forgotten` });
  expect(outcome).toMatchObject({ kind: "failed", reason: "lost" });
});

test.concurrent("a message in place of a task completes the run, whatever is wrong in its metadata", async () => {
  const parts = [{ text: "Hel" }, { text: "lo." }, { raw: "AAAA", filename: "chart.png" }];
  const message = { parts, metadata: { nextRunAt: "tomorrow", usage: { tokens: 7, usd: "2" } } };
  const { run } = await trigger({}, answering("SendMessage", { result: { message } }));
  const { result, usage, logs } = await until(run, "completed");
  expect(result).toEqual({ text: "Hello.", files: [{ filename: "chart.png" }] });
  expect(usage).toEqual({ tokens: 7 });
  expect(logs).toEqual([
    expect.stringMatching(/^Ignored usage.usd/),
    expect.stringMatching(/^Ignored nextRunAt: Must be a real date/),
  ]);
});

test.concurrent.each([100_000, 5_000_000])("a task of %i bytes completes, with its result cut", async (size) => {
  const { run } = await trigger({}, async ({ forward }) => {
    const { status, body } = await forward();
    return { status, body: body.replace("Done:", "x".repeat(size)) };
  });
  expect((await until(run, "completed")).result.truncated).toBe(true);
});

test.concurrent("an agent that cannot list its tasks gets its run, but never a second start", async () => {
  const { target, starts } = proxy(answering("ListTasks", { error: { code: -32004, message: "Unsupported." } }));
  const call = callTo(target, "Write.");
  expect((await call.start()).kind).toBe("report");
  expect(await call.start({ uncertain: true })).toMatchObject({ kind: "failed", reason: "unknown_outcome" });
  expect(starts()).toHaveLength(1);
});

test.concurrent("a task from another context is not adopted", async () => {
  const tasks = [{ id: "foreign", contextId: "another", status: { state: "TASK_STATE_WORKING" } }];
  const { run, starts } = await trigger({}, answering("ListTasks", { result: { tasks } }));
  await until(run, "completed");
  expect(starts()).toHaveLength(1);
});

test.concurrent("an agent that speaks an older A2A fails the run, which names the version", async () => {
  const { run } = await trigger({}, () => ({ body: { error: { code: -32601, message: "Method not found." } } }));
  expect((await until(run, "failed")).error).toContain("A2A 1.0");
});
