import type { Handler, Hono } from "hono";
import type { AppEnv } from "./app.ts";
import { identify, tokenIn } from "./auth.ts";
import { problemResponse } from "./respond.ts";

/** Serves MCP, whose tools call `api` in this process with the caller's own token, and so can do no more than it. */
export function mcpHandler(api: Hono<AppEnv>): Handler<AppEnv> {
  return async ({ req: request, env: services }) => {
    const authorization = request.header("authorization") ?? "";
    const identified = await identify(services, authorization);
    if (!identified.ok) return problemResponse(identified);

    // Loaded on demand, so that the SDK is not set up at the start of every isolate.
    const { serveMcp } = await import("../mcp/server.ts");
    return serveMcp(request.raw, {
      caller: identified.value.caller,
      token: tokenIn(authorization) ?? "",
      fetch: (url, init) => api.request(url, init, services),
      now: services.now,
    });
  };
}
