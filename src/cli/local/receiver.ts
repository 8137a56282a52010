import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import { Hono } from "hono";
import { proxy } from "hono/proxy";
import type { Client } from "../../client/client.ts";
import { messageOf } from "../../client/errors.ts";
import { shorten } from "../../contract/json.ts";
import type { Alert, Delivery } from "../../contract/messages.ts";
import { verifyBody } from "../../engine/verify.ts";
import { sayEvent } from "../terminal/events.ts";

/** What the receiver needs from the scheduler and the jobs, which start after it. */
export interface Neighbours {
  client: Client;
  jobsPort(): Promise<number | null>;
}

export interface Receiver {
  port: number;
  echoUrl: string;
  jobsUrl: string;
  stop(): void;
}

/**
 * The targets that `belfry dev` offers: a webhook that prints what it gets, and one lasting address for the jobs,
 * whose process changes with each edit. It takes any free port if the wanted one is in use.
 */
export async function startReceiver(wantedPort: number, neighbours: Promise<Neighbours>): Promise<Receiver> {
  const app = new Hono()
    .post("/echo", async ({ req }) => echo(req.raw, (await neighbours).client))
    .post("/jobs", async ({ req }) => {
      const port = await (await neighbours).jobsPort();
      if (port === null) return new Response("No process is serving the jobs.", { status: 503 });
      return proxy(`http://127.0.0.1:${port}/`, req.raw);
    })
    .onError((error) => new Response(messageOf(error), { status: 503 }));

  const server = createAdaptorServer({ fetch: app.fetch, overrideGlobalObjects: false }) as Server;
  const listen = (port: number): Promise<unknown> => once(server.listen(port, "127.0.0.1"), "listening");
  await listen(wantedPort).catch(() => listen(0));
  const { port } = server.address() as AddressInfo;
  const origin = `http://127.0.0.1:${port}`;
  return {
    port,
    echoUrl: `${origin}/echo`,
    jobsUrl: `${origin}/jobs`,
    stop: () => server.close().closeAllConnections(),
  };
}

async function echo(request: Request, client: Client): Promise<Response> {
  const body = await request.text();
  let message: Delivery | Alert;
  try {
    const { secret } = await client.signingSecret(JSON.parse(body).agent);
    message = verifyBody(body, request.headers, secret);
  } catch (error) {
    return new Response(`This is not a request that the local scheduler signed. ${messageOf(error)}`, { status: 401 });
  }
  if ("text" in message) sayEvent("echo", message.text, "warn");
  else {
    const { agent, trigger, schedule, payload } = message;
    const tick = `${agent}/${trigger} for ${schedule.scheduledAt}`;
    sayEvent("echo", `${tick}, signature verified: ${shorten(JSON.stringify(payload), 200)}`);
  }
  return Response.json({ received: true });
}
