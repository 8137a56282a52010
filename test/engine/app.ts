import { once } from "node:events";
import { serve } from "@hono/node-server";
import { createEngine } from "../../src/engine/index.ts";

export const RARELY = "0 0 29 2 *";
let agents = 0;

/** An engine behind a real HTTP server, synced under an agent of its own. `app.handle` can be replaced. */
export async function startApp(belfry, crons, options = {}) {
  const agent = `app-${agents++}`;
  const server = serve({
    fetch: (request) => app.handle(request),
    hostname: "127.0.0.1",
    port: 0,
    overrideGlobalObjects: false,
  });
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}/belfry`;
  const logs = [];
  const { client } = belfry;
  const replica = (changes = {}) =>
    createEngine({ agent, url, crons, client, logger: (entry) => logs.push(entry), ...options, ...changes });
  const engine = replica();

  const app = {
    agent,
    url,
    logs,
    engine,
    replica,
    handle: engine.fetch,
    declared: await engine.sync(),
    trigger: async (id = "job", request = {}) => (await client.trigger({ agent, id }, request)).run,
    ended: async (run) => (await Array.fromAsync(client.watchRun(run))).at(-1),
    run: async (id = "job", request = {}) => app.ended(await app.trigger(id, request)),
    stop: () => server.close().closeAllConnections(),
  };
  return app;
}

/** A job that runs until its signal aborts or the test calls `finish`. */
export function longJob(settings = {}) {
  const started = Promise.withResolvers();
  const finished = Promise.withResolvers();
  const calls = [];
  const handler = (context) => {
    calls.push(context);
    context.log("started");
    started.resolve(context);
    return finished.promise;
  };
  return { job: { schedule: RARELY, handler, ...settings }, started: started.promise, finish: finished.resolve, calls };
}
