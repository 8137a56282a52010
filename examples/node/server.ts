// Serves the jobs of ../crons from a Hono app on Node. It needs BELFRY_URL and BELFRY_TOKEN.
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { serve } from "@hono/node-server";
import { createEngine, loadCrons } from "belfry/engine";
import { Hono } from "hono";
import createApp, { type App } from "../crons/_context.ts";

const crons = await loadCrons<App>(new URL("../crons", import.meta.url));

const app = new Hono().post("/belfry", (c) => engine.fetch(c.req.raw));
const server = serve({
  fetch: app.fetch,
  hostname: process.env.HOST ?? "127.0.0.1",
  port: Number(process.env.PORT ?? 3000),
});
await once(server, "listening");

const origin = process.env.APP_URL ?? `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
const engine = createEngine({ agent: "inbox", url: `${origin}/belfry`, crons, context: createApp });

process.once("SIGTERM", async () => {
  await engine.drain({ timeoutMs: 20_000 });
  process.exit();
});

console.log("Synced:", await engine.sync());
