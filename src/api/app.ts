import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { LIMITS } from "../contract/limits.ts";
import { parse } from "../contract/parse.ts";
import { refuse, refuseField } from "../contract/problems.ts";
import { ROUTES, type RouteName } from "../contract/routes.ts";
import { pathParams } from "../contract/schemas/requests.ts";
import { checkSettings } from "../settings.ts";
import { withinAllowance } from "./allowance.ts";
import { authorize } from "./auth.ts";
import type { Checked, Handlers, Services } from "./context.ts";
import { agentHandlers } from "./handlers/agents.ts";
import { declare } from "./handlers/declare.ts";
import { keyHandlers } from "./handlers/keys.ts";
import { listSubscriptions } from "./handlers/list.ts";
import { runHandlers } from "./handlers/runs.ts";
import { serviceHandlers } from "./handlers/service.ts";
import { subscriptionHandlers } from "./handlers/subscriptions.ts";
import { readBody, readQuery } from "./input.ts";
import { mcpHandler } from "./mcp.ts";
import { type Answer, problemResponse, respond } from "./respond.ts";

export type AppEnv = { Bindings: Services };

const HANDLERS: Handlers = {
  ...serviceHandlers,
  ...subscriptionHandlers,
  ...runHandlers,
  ...agentHandlers,
  ...keyHandlers,
  listSubscriptions,
  declare,
};

export const app = new Hono<AppEnv>({ strict: false });

app.use(async (context, next) => {
  const configured = checkSettings(context.env.settings);
  return configured.ok ? next() : problemResponse(configured);
});

const tooLarge = refuse("too_large", `A request may have at most ${LIMITS.requestBytes / 2 ** 20} MiB.`);
app.use(
  bodyLimit({
    maxSize: LIMITS.requestBytes,
    // A client that is cut off while it sends sees a broken pipe, and not the reason. So it gets a moment to finish.
    async onError({ req }) {
      const patience = new AbortController();
      const timer = setTimeout(() => patience.abort(), 1000);
      await req.raw.body?.pipeTo(new WritableStream(), { signal: patience.signal }).catch(() => {});
      clearTimeout(timer);
      return problemResponse(tooLarge);
    },
  }),
);

// An unset variable or an id of ".." leaves a slash at the end, and what is then left of the path is the whole agent.
app.delete("/v1/agents/:agent", (context, next) =>
  new URL(context.req.url).pathname.endsWith("/") ? context.notFound() : next(),
);

const routes = Object.entries(ROUTES).map(([name, route]) => ({
  name: name as RouteName,
  method: route.method,
  pattern: route.path.replace(/{(\w+)}/g, ":$1"),
}));
for (const { name, method, pattern } of routes) {
  app.on(method, pattern, async (context) => respond(await serve(name, context)));
}
for (const [pattern, sharing] of Map.groupBy(routes, (route) => route.pattern)) {
  const allow = sharing.map(({ method }) => method).join(", ");
  const hint = pattern.endsWith(":agent/subscriptions") ? " To list them, GET /v1/subscriptions?agent=…" : "";
  app.all(pattern, () => problemResponse(refuse("method_not_allowed", `This path takes ${allow}.${hint}`), { allow }));
}

app.all("/mcp", mcpHandler(app));

app.notFound(() => {
  return problemResponse(refuse("not_found", 'No such route: see /openapi.json. In an id, write "/" as %2F.'));
});

app.onError((error, { req }) => {
  console.error(JSON.stringify({ event: "request.failed", method: req.method, path: req.path, error: String(error) }));
  const isTransient = "retryable" in error || "overloaded" in error;
  if (isTransient) return problemResponse(refuse("unavailable", "Try again in a moment."), { "retry-after": "1" });
  return problemResponse(refuse("internal", "The Worker's log has the cause."));
});

async function serve(name: RouteName, { req: request, env: services }: Context<AppEnv>): Promise<Answer> {
  const given = request.param() as Record<string, string>;
  const agent = given.agent ?? (request.query("agent") || undefined);
  const identity = await authorize(services, name, request.header("authorization"), { ...given, agent });
  if (!identity.ok) return identity;

  const params = parse(pathParams, given);
  if (!params.ok) return params;
  const query = readQuery(name, request);
  if (!query.ok) return query;
  const idempotencyKey = request.header("idempotency-key") || undefined;
  if (idempotencyKey && idempotencyKey.length > LIMITS.idempotencyKeyLength) {
    return refuseField("Idempotency-Key", `Must have at most ${LIMITS.idempotencyKeyLength} characters.`);
  }
  const body = await readBody(name, request);
  if (!body.ok) return body;

  const { origin } = new URL(request.url);
  const input = { params: params.value, query: query.value, body: body.value, origin, idempotencyKey };
  const handler = HANDLERS[name] as (request: Checked) => Answer | Promise<Answer>;
  const checked = { ...services, ...identity.value, ...input } as Checked;
  return withinAllowance(name, checked, () => handler(checked));
}
