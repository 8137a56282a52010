import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { afterAll, beforeAll } from "vitest";
import { startBelfry } from "../support/belfry.ts";
import { startReceiver } from "../support/receiver.ts";

/** Starts Belfry and a receiver for a test file, and connects the official client to them. */
export function useMcp() {
  const world = { belfry: null, receiver: null };
  const clients = [];
  beforeAll(async () => {
    [world.belfry, world.receiver] = await Promise.all([startBelfry(), startReceiver()]);
  });
  afterAll(async () => {
    await Promise.all(clients.map((client) => client.close()));
    await Promise.all([world.belfry.stop(), world.receiver.stop()]);
  });

  async function connect(token, options = { versionNegotiation: { mode: "auto" } }) {
    const client = new Client({ name: "test", version: "1" }, options);
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", world.belfry.url), { requestInit }));
    clients.push(client);
    const answerOf = async (name, args, isError) => {
      const result = await client.callTool({ name, arguments: args });
      const [{ text }] = result.content;
      if (Boolean(result.isError) !== isError) throw new Error(`${name} answered ${text}`);
      return JSON.parse(text);
    };
    return {
      client,
      call: (name, args = {}) => answerOf(name, args, false),
      refusal: (name, args = {}) => answerOf(name, args, true),
      tools: async () => Object.fromEntries((await client.listTools()).tools.map((tool) => [tool.name, tool])),
    };
  }

  /** A new agent, with a key that is bound to a target of its own. */
  async function connectAgent(bounds = {}, answer = () => ({ body: { sent: 3 } })) {
    const endpoint = world.receiver.endpoint(answer);
    const agent = crypto.randomUUID();
    const target = { url: endpoint.url, headers: { "x-secret": "open-sesame" } };
    const key = await world.belfry.client.createKey({ name: "agent", access: "write", agent, target, ...bounds });
    return { ...(await connect(key.key)), agent, endpoint, key };
  }

  return { world, connect, connectAgent };
}
