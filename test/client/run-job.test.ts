import { afterAll, expect, test } from "vitest";
import { createClient, runJob } from "../../src/client/index.ts";
import { startBelfry } from "../support/belfry.ts";
import { startReceiver } from "../support/receiver.ts";

const [belfry, receiver] = await Promise.all([startBelfry(), startReceiver()]);
const { client } = belfry;
let agents = 0;

afterAll(() => Promise.all([belfry.stop(), receiver.stop()]));

/** A disabled subscription whose engine answers each run with this status. */
async function jobThatIs(status, settings = {}, name = { agent: `agent-${agents++}`, id: "job" }) {
  const target = { type: "engine", url: receiver.endpoint(() => ({ body: { status } })).url };
  await client.putSubscription(name, { cron: "* * * * *", enabled: false, target, ...settings });
  return name.agent;
}

test.each([
  ["completed", 0],
  ["waiting", 0],
  ["skipped", 0],
  ["failed", 1],
  ["cancelled", 1],
])("a run that is %s gives the exit code %i", async (status, exitCode) => {
  expect(await runJob({ client, agent: await jobThatIs(status) })).toMatchObject({ status, exitCode });
});

test.each([
  ["skip", "skipped"],
  ["queue-one", "queued"],
])("behind a waiting run, the policy %s gives %s and the exit code 0", async (overlap, status) => {
  const agent = await jobThatIs("waiting", { overlap });
  await runJob({ client, agent });
  expect(await runJob({ client, agent })).toMatchObject({ status, exitCode: 0 });
});

test("a job does not wait behind another subscription's waiting run either", async () => {
  const agent = await jobThatIs("waiting", { concurrencyKey: "shared" });
  await jobThatIs("completed", { concurrencyKey: "shared" }, { agent, id: "other" });
  await runJob({ client, agent, subscription: "job" });
  expect(await runJob({ client, agent, subscription: "other" })).toMatchObject({ status: "queued", exitCode: 0 });
  await expect(runJob({ client, agent })).rejects.toThrow(/several. Name one: job, other/);
});

test("nor when the lowest limit on the key is that of an idle subscription", async () => {
  const roomy = { concurrencyKey: "shared", concurrencyLimit: 3 };
  const agent = await jobThatIs("waiting", roomy);
  await jobThatIs("completed", roomy, { agent, id: "other" });
  await jobThatIs("completed", { concurrencyKey: "shared" }, { agent, id: "idle" });
  await runJob({ client, agent, subscription: "job" });
  expect(await runJob({ client, agent, subscription: "other" })).toMatchObject({ status: "queued", exitCode: 0 });
});

test("a job waits behind a running run, through an outage, until its own has ended", async () => {
  const agent = await jobThatIs("running", { overlap: "queue-one" });
  const { run: first } = await client.trigger({ agent, id: "job" });
  let refusals = 0;
  const flaky = (url, init) =>
    url.includes("wait=") && refusals++ < 2 ? new Response("", { status: 503 }) : fetch(url, init);
  const seen = [];
  const job = runJob({
    client: createClient({ url: belfry.url, token: belfry.token, fetch: flaky, retries: 0 }),
    agent,
    onUpdate: (run) => seen.push(run),
  });
  await expect.poll(() => refusals).toBeGreaterThan(2);
  expect(seen[0].status).toBe("queued");
  await client.report(first, { status: "completed" });
  await expect.poll(() => seen.at(-1).status).toBe("running");
  await client.report(seen[0], { status: "completed", result: 7 });
  expect(await job).toMatchObject({ status: "completed", exitCode: 0, run: { result: 7 } });
});

test("the signal cancels the run", async () => {
  const stop = new AbortController();
  const job = runJob({ client, agent: await jobThatIs("running"), signal: stop.signal, onUpdate: () => stop.abort() });
  expect(await job).toMatchObject({ status: "cancelled", exitCode: 1 });
});

test("an agent without subscriptions is an error", async () => {
  await expect(runJob({ client, agent: "nobody" })).rejects.toMatchObject({ code: "not_found" });
});
