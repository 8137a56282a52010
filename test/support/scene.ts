import { afterAll, beforeAll, expect, vi } from "vitest";
import { isActive } from "../../src/contract/run.ts";
import { startBelfry, subscriptionPath } from "./belfry.ts";
import { startReceiver } from "./receiver.ts";

/** A schedule whose tick no test lives to see, for runs that are triggered by hand. */
export const FAR_OFF = { at: "2099-01-01T00:00:00Z" };
export const EVERY_SECOND = { cron: "* * * * * *" };

/** One Belfry and one receiver for a test file. Its fields are there once the tests start. */
export function useScene(vars = {}) {
  let agents = 0;
  const scene = {
    newAgent: () => `agent-${++agents}`,

    /** Registers a subscription whose target is a new endpoint, under a new agent unless one is given. */
    async subscribe({ agent = scene.newAgent(), id = "job", target = {}, ...fields } = {}, answer?) {
      const endpoint = scene.receiver.endpoint(answer);
      const path = subscriptionPath(agent, id);
      const hasSchedule = fields.cron || fields.everySeconds || fields.at;
      const definition = { ...(!hasSchedule && FAR_OFF), ...fields, target: { url: endpoint.url, ...target } };
      const created = await scene.api("PUT", path, definition);
      expect(created.status, created.text).toBe(201);
      const call = (method, suffix, body?, options?) => scene.api(method, path + suffix, body, options);
      const job = {
        agent,
        id,
        path,
        definition,
        endpoint,
        requests: endpoint.requests,
        call,
        read: async () => (await call("GET", "")).body,
        runs: async (query = "") => (await call("GET", `/runs?limit=200${query}`)).body.runs,
        run: async (runId) => (await call("GET", `/runs/${runId}`)).body,
        trigger: async (body?) => (await call("POST", "/trigger", body)).body.run,
        /** The run, once it has this status. */
        reaches: (runId, status) =>
          until(
            () => job.run(runId),
            (run) => run.status === status,
          ),
        ended: (runId) =>
          until(
            () => job.run(runId),
            (run) => !isActive(run.status),
          ),
        /** Triggers a run, and returns it once it has ended. */
        runOnce: async (body?) => job.ended((await job.trigger(body)).id),
        /** The endpoint's requests, once there are this many. */
        received: (count) =>
          until(
            () => endpoint.requests,
            (requests) => requests.length >= count,
          ),
      };
      return job;
    },
  };

  beforeAll(async () => {
    scene.receiver = await startReceiver();
    scene.belfry = await startBelfry(typeof vars === "function" ? vars(scene.receiver) : vars);
    scene.api = scene.belfry.api;
  });
  afterAll(async () => {
    await scene.belfry?.stop();
    await scene.receiver?.stop();
  });
  return scene;
}

/** Polls until the value passes, and returns it. */
export async function until(read, passes) {
  let value: unknown;
  await vi.waitFor(
    async () => {
      value = await read();
      if (!passes(value)) throw new Error(`Still waiting, with ${JSON.stringify(value)?.slice(0, 1500)}`);
    },
    { timeout: 40_000, interval: 40 },
  );
  return value;
}

/** Posts a report as an engine would, with the callback of the delivery that it got. */
export async function postReport({ body: { callback } }, report) {
  const headers = { authorization: `Bearer ${callback.token}` };
  const response = await fetch(callback.url, { method: "POST", headers, body: JSON.stringify(report) });
  return { status: response.status, body: await response.json() };
}
