import { spawn } from "node:child_process";
import { once } from "node:events";
import { stripVTControlCharacters } from "node:util";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { createDispatch } from "../../src/dispatch/dispatch.ts";
import { transmit } from "../../src/dispatch/wire.ts";
import { settingsOf } from "../../src/settings.ts";
import { SIGNING_KEY, startBelfry } from "../support/belfry.ts";
import { HANDLED, startReceiver } from "../support/receiver.ts";

/** Runs a Node program until it prints its address. `stop` waits for its children too, which share its output. */
export async function startProgram(args, options, address) {
  const child = spawn(process.execPath, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  const closed = once(child, "close");
  let output = "";
  const found = await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => {
        output += chunk;
        const match = address.exec(stripVTControlCharacters(output));
        if (match) resolve(match[1]);
      });
    }
    closed.then(() => reject(new Error(`The program ended early: ${output}`)));
  });
  return {
    address: found,
    async stop() {
      child.kill();
      await closed;
    },
  };
}

/**
 * Starts Belfry and an agent server for a test file. Each subscription reaches the server through a proxy of its own,
 * whose `meddle` sees every request, and may forward it, hold it, or `cut` the connection.
 */
export function useAgentServer({ start, example, isStart }) {
  const world = { belfry: null, server: null, receiver: null };
  beforeAll(async () => {
    const starts = { belfry: startBelfry(), server: start(), receiver: startReceiver() };
    await Promise.all(Object.entries(starts).map(async ([name, part]) => Object.assign(world, { [name]: await part })));
  }, 300_000);
  afterAll(() => Promise.all(Object.values(world).map((part) => part?.stop())));

  function proxy(meddle = ({ forward }) => forward()) {
    const endpoint = world.receiver.endpoint((request, response) => {
      const forward = async () => {
        const { method, path, raw, headers } = request;
        const { host, connection, "content-length": _, ...passed } = headers;
        const url = world.server.url + path.replace(/^\/$/, "");
        const answer = await fetch(url, { method, headers: passed, body: raw || undefined });
        return { status: answer.status, body: await answer.text() };
      };
      const cut = () => {
        response.destroy();
        return HANDLED;
      };
      return meddle({ request, isStart: isStart(request), forward, cut });
    });
    return {
      target: { ...example.target, url: endpoint.url, headers: {} },
      requests: endpoint.requests,
      starts: () => endpoint.requests.filter(isStart),
    };
  }

  async function subscribe(settings = {}, meddle = undefined) {
    const { client } = world.belfry;
    const through = proxy(meddle);
    const name = { agent: "digest", id: crypto.randomUUID() };
    const subscription = await client.putSubscription(name, {
      ...example,
      cron: "0 0 29 2 *",
      ...settings,
      target: { ...through.target, ...settings.target },
    });
    return { ...through, name, subscription };
  }

  async function trigger(settings, meddle) {
    const subscribed = await subscribe(settings, meddle);
    return { ...subscribed, run: (await world.belfry.client.trigger(subscribed.name)).run };
  }

  function until(run, status) {
    const check = async () => {
      const found = await world.belfry.client.getRun(run);
      expect(found).toMatchObject({ status });
      return found;
    };
    return vi.waitFor(check, { timeout: 45_000 });
  }

  return { world, proxy, subscribe, trigger, until };
}

/** The Dispatcher alone, for what would take minutes through the scheduler. */
export const dispatch = createDispatch(
  settingsOf({ BELFRY_SIGNING_KEY: SIGNING_KEY, ALLOW_PRIVATE_TARGETS: "true" }),
  fetch,
);

export function callTo(target, payload) {
  const runId = `run_${crypto.randomUUID()}`;
  const call = { agent: "digest", subscription: "morning", runId, target, statusUrl: null, cancelUrl: null };
  return {
    ...call,
    async start({ uncertain = false, firedMsAgo = 0, timeoutMs = 30_000 } = {}) {
      const delivery = { payload, schedule: { firedAt: new Date(Date.now() - firedMsAgo).toISOString() } };
      const uncertainSince = uncertain ? Date.now() - firedMsAgo : null;
      return dispatch.start({ ...call, delivery, uncertainSince, timeoutMs }, (request) => transmit(fetch, request));
    },
  };
}

/** What holds in every protocol. `statesOf` asks the real server what it has run for a run of Belfry's. */
export function testLifeCycle({ world, proxy, subscribe, trigger, until }, { payloads, statesOf, states }) {
  const atFirst = (isWanted, meddle) => {
    let isSpent = false;
    return (exchange) => {
      if (isSpent || !isWanted(exchange)) return exchange.forward();
      isSpent = true;
      return meddle(exchange);
    };
  };
  const atFirstStart = (meddle) => atFirst(({ isStart }) => isStart, meddle);
  const outcomesOf = ({ attempts }) => attempts.map(({ outcome }) => outcome);

  test.concurrent("a cancelled run is stopped at the server", async ({ expect }) => {
    const { run } = await trigger({ payload: payloads.slow });
    await expect.poll(() => statesOf(run.id)).toEqual([states.running]);
    await world.belfry.client.cancelRun(run);
    await expect.poll(() => statesOf(run.id)).toEqual([states.cancelled]);
  });

  test.concurrent("ticks are skipped while the agent is still busy", async ({ expect }) => {
    const { client } = world.belfry;
    const { name, starts } = await subscribe({ cron: "* * * * * *", payload: payloads.slow });
    const runsThatAre = async (status) => (await client.listRuns(name, { status })).runs;
    await expect.poll(() => runsThatAre("running")).toHaveLength(1);
    const skippedBefore = (await runsThatAre("skipped")).length;
    await expect.poll(async () => (await runsThatAre("skipped")).length).toBeGreaterThan(skippedBefore);
    expect((await runsThatAre("skipped"))[0].reason).toBe("overlap");
    expect(starts()).toHaveLength(1);
    await client.deleteSubscription(name);
  });

  test.concurrent.each([
    ["a lost connection", ({ cut }) => cut()],
    ["a 502", () => ({ status: 502 })],
    ["a 500", () => ({ status: 500 })],
  ])("a start whose reply is replaced by %s is adopted, not repeated", async (_, lose) => {
    const meddle = atFirstStart((exchange) => exchange.forward().then(() => lose(exchange)));
    const { run, starts } = await trigger({}, meddle);
    const ended = await until(run, "completed");
    expect(ended.attempts.length).toBeGreaterThan(1);
    expect(JSON.stringify(ended.result)).toContain(run.scheduledAt);
    expect(starts()).toHaveLength(1);
    expect(await statesOf(run.id)).toEqual([states.completed]);
  });

  test.concurrent("a start that is still on its way while Belfry looks is waited for, not repeated", async ({
    expect,
  }) => {
    let deliver = null;
    const meddle = atFirstStart(({ forward, cut }) => {
      deliver = forward;
      return cut();
    });
    const { run, starts } = await trigger({}, meddle);
    await expect.poll(async () => (await world.belfry.client.getRun(run)).attempts[1]?.error).toMatch(/on its way/);
    await deliver();
    await until(run, "completed");
    expect(starts()).toHaveLength(1);
    expect(await statesOf(run.id)).toEqual([states.completed]);
  });

  test.concurrent("a start that never turns up fails as an unknown outcome, and is not repeated", async () => {
    const { target, starts } = proxy(atFirstStart(({ cut }) => cut()));
    const call = callTo(target, payloads.quick);
    expect(await call.start()).toMatchObject({ kind: "unavailable", uncertain: true });
    const later = await call.start({ uncertain: true, firedMsAgo: 61_000 });
    expect(later).toMatchObject({ kind: "failed", reason: "unknown_outcome" });
    expect(starts()).toHaveLength(1);
  });

  test.concurrent.each([
    ["drops connections", ({ cut }) => cut()],
    ["is behind a gateway that answers 502", () => ({ status: 502 })],
    ["is behind a gateway that answers 504", () => ({ status: 504 })],
  ])("a server that %s gets its run when it is back", async (_, fail) => {
    let isDown = true;
    const { run, starts } = await trigger({}, (exchange) => (isDown ? fail(exchange) : exchange.forward()));
    await until(run, "interrupted");
    isDown = false;
    expect(outcomesOf(await until(run, "completed"))[0]).toBe("unavailable");
    expect(starts()).toHaveLength(1);
  });

  test.concurrent("a start that was refused with 429 is sent again", async () => {
    const { run } = await trigger(
      {},
      atFirstStart(() => ({ status: 429 })),
    );
    expect(outcomesOf(await until(run, "completed"))).toEqual(["unavailable", "accepted"]);
    expect(await statesOf(run.id)).toEqual([states.completed]);
  });

  test.concurrent("work whose start timed out is cancelled, even if it arrives after the first try at that", async ({
    expect,
  }) => {
    let deliver = null;
    const meddle = atFirstStart(({ forward }) => {
      deliver = forward;
      return { status: 504 };
    });
    const { run, requests, starts } = await trigger({ payload: payloads.slow }, meddle);
    expect((await until(run, "failed")).reason).toBe("timeout");
    await expect.poll(() => requests.at(-1)).not.toBe(starts()[0]);
    await deliver();
    await expect.poll(() => statesOf(run.id), { timeout: 45_000 }).toEqual([states.cancelled]);
  });

  test.concurrent("a poll that fails leaves the run open", async () => {
    let hasStarted = false;
    const cutOnePoll = atFirst(
      () => hasStarted,
      ({ cut }) => cut(),
    );
    const { run } = await trigger({}, (exchange) => {
      const answer = cutOnePoll(exchange);
      hasStarted ||= exchange.isStart;
      return answer;
    });
    expect(outcomesOf(await until(run, "completed"))).toEqual(["accepted"]);
  });

  test.concurrent("a refused credential fails the run at once, and headers go with every request", async () => {
    const guard = ({ request, forward }) =>
      request.headers["x-api-key"] === "open-sesame" ? forward() : { status: 401 };
    const refused = await trigger({}, guard);
    expect(await until(refused.run, "failed")).toMatchObject({ reason: "http_error", error: "HTTP 401" });
    await until((await trigger({ target: { headers: { "x-api-key": "open-sesame" } } }, guard)).run, "completed");
  });

  test.concurrent.each([
    [{ status: 404 }, "http_error"],
    [{ body: "<html>" }, "bad_report"],
  ])("a URL that answers %j fails the run, and says which URL is wanted", async (answer, reason) => {
    const { run, starts } = await trigger({}, () => answer);
    expect(await until(run, "failed")).toMatchObject({ reason, error: expect.stringContaining("URL must be") });
    expect(starts()).toEqual([]);
  });

  test.concurrent("usage counts towards the budget, and nextRunAt sets the pace", async () => {
    const { run, name } = await trigger({ pacing: { minSeconds: 60, maxSeconds: 86_400 } });
    const { usage, finishedAt } = await until(run, "completed");
    const { spend, nextRunAt } = await world.belfry.client.getSubscription(name);
    expect(usage.tokens).toBe(1200);
    expect(spend.tokens).toBe(1200);
    expect(Date.parse(nextRunAt) - 3_600_000).toBeGreaterThanOrEqual(Date.parse(run.scheduledAt));
    expect(Date.parse(nextRunAt) - 3_600_000).toBeLessThanOrEqual(Date.parse(finishedAt));
  });
}
