import { OpenAPIHono, type RouteConfig } from "@hono/zod-openapi";
import * as z from "zod";
import { ROUTES, type RouteName } from "../contract/routes.ts";
import { problem, REPLIES } from "../contract/schemas/replies.ts";
import { BODIES, pathParams, QUERIES, SETTINGS_BODIES } from "../contract/schemas/requests.ts";

const MAY_CREATE: RouteName[] = ["putSubscription", "createSubscription"];
const HONOURS_IDEMPOTENCY_KEY: RouteName[] = ["trigger", "retryRun"];

export function openApiDocument(): object {
  const api = new OpenAPIHono();
  api.openAPIRegistry.registerComponent("securitySchemes", "token", { type: "http", scheme: "bearer" });
  for (const name of Object.keys(ROUTES) as RouteName[]) api.openAPIRegistry.registerPath(operationOf(name));
  const info = { title: "Belfry", version: "1", description: "A scheduler for AI agents and webhooks." };
  return api.getOpenAPI31Document({ openapi: "3.1.0", info });
}

function operationOf(name: RouteName): RouteConfig {
  const { method, path, access, summary } = ROUTES[name];
  const body = ({ ...BODIES, ...SETTINGS_BODIES } as Partial<Record<RouteName, z.ZodType>>)[name];
  const params = Object.entries(pathParams.shape).filter(([param]) => path.includes(`{${param}}`));
  const reply = { description: summary, content: { "application/json": { schema: REPLIES[name] } } };
  const successes = name === "createKey" ? [201] : MAY_CREATE.includes(name) ? [200, 201] : [200];
  return {
    operationId: name,
    method: method.toLowerCase() as RouteConfig["method"],
    path,
    summary,
    security: access === "public" ? [] : [{ token: [] }],
    request: {
      params: z.object(Object.fromEntries(params.map(([param, schema]) => [param, schema.unwrap()]))),
      query: (QUERIES as Partial<Record<RouteName, z.ZodObject>>)[name],
      headers: HONOURS_IDEMPOTENCY_KEY.includes(name)
        ? z.object({ "Idempotency-Key": z.string().optional() })
        : undefined,
      body: body && { required: !body.safeParse({}).success, content: { "application/json": { schema: body } } },
    },
    responses: {
      ...(REPLIES[name] instanceof z.ZodUndefined
        ? { 204: { description: summary } }
        : Object.fromEntries(successes.map((status) => [status, reply]))),
      default: { description: "A problem", content: { "application/problem+json": { schema: problem } } },
    },
  };
}
