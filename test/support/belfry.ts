import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startRuntime } from "../../src/cli/local/runtime.ts";
import { createClient } from "../../src/client/index.ts";

export const TOKEN = "test-admin-token-0123456789";
export const SIGNING_KEY = "test-signing-key-0123456789";

/** Plain HTTP against the API, as curl would speak it. */
export function apiAt(url, defaultToken = TOKEN) {
  return async (method, path, body?, { token = defaultToken, headers = {} } = {}) => {
    const response = await fetch(url + path, {
      method,
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      body: body === undefined || typeof body === "string" ? body : JSON.stringify(body),
    });
    const text = await response.text();
    return { status: response.status, headers: response.headers, text, body: text ? JSON.parse(text) : undefined };
  };
}

export function subscriptionPath(agent, id) {
  return `/v1/agents/${agent}/subscriptions/${encodeURIComponent(id)}`;
}

/** Belfry on the real runtime, with data of its own. It runs dist/worker.js, so build first. */
export async function startBelfry(vars = {}, workerPath?) {
  const dataDir = await mkdtemp(join(tmpdir(), "belfry-test-"));
  const logs: string[] = [];
  const defaults = { BELFRY_TOKEN: TOKEN, BELFRY_SIGNING_KEY: SIGNING_KEY, ALLOW_PRIVATE_TARGETS: "true" };
  const start = (port, changes = {}) =>
    startRuntime({
      port,
      dataDir,
      workerPath,
      vars: { ...defaults, ...vars, ...changes },
      onLog: (line) => logs.push(line),
    });
  let runtime = await start(0);
  const { url } = runtime;

  return {
    url,
    token: TOKEN,
    dataDir,
    logs,
    api: apiAt(url),
    client: createClient({ url, token: TOKEN }),
    get miniflare() {
      return runtime.miniflare;
    },
    /** Stops the runtime, runs `whileDown`, and starts it again on the same port and data. */
    async restart({ vars: changes = {}, whileDown = async () => {} } = {}) {
      await runtime.stop();
      await whileDown();
      runtime = await start(Number(new URL(url).port), changes);
    },
    async stop() {
      await runtime.stop();
      await rm(dataDir, { recursive: true, force: true });
    },
  };
}
