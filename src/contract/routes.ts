import type * as api from "./api.ts";
import type { DefinitionInput, DefinitionPatch } from "./definition.ts";
import type { Report, Run } from "./run.ts";
import type { Subscription } from "./subscription.ts";

/** The least that a caller needs. `report` is a run's own token, or write access. */
export type Access = "public" | "read" | "write" | "report" | "admin";

export interface Route {
  method: "GET" | "PUT" | "POST" | "PATCH" | "DELETE";
  path: string;
  access: Access;
  summary: string;
}

const AGENT = "/v1/agents/{agent}";
const SUBSCRIPTION = `${AGENT}/subscriptions/{id}`;
const RUN = `${SUBSCRIPTION}/runs/{run}`;

function route(method: Route["method"], path: string, access: Access, summary: string): Route {
  return { method, path, access, summary };
}

/** The whole REST API. The server, its OpenAPI document and the client are all built from this table. */
export const ROUTES: Record<RouteName, Route> = {
  health: route("GET", "/health", "public", "Check that Belfry is up and configured"),
  openapi: route("GET", "/openapi.json", "public", "Get this API's OpenAPI document"),
  overview: route("GET", "/v1/overview", "read", "Get the channel, the caller and the totals"),
  preview: route("POST", "/v1/preview", "read", "Describe a schedule and list its next ticks"),
  listSubscriptions: route("GET", "/v1/subscriptions", "read", "List, filter and search subscriptions"),
  createSubscription: route("POST", `${AGENT}/subscriptions`, "write", "Register a subscription, its id in the body"),
  putSubscription: route("PUT", SUBSCRIPTION, "write", "Register or replace a subscription"),
  getSubscription: route("GET", SUBSCRIPTION, "read", "Get a subscription"),
  patchSubscription: route("PATCH", SUBSCRIPTION, "write", "Change some of a subscription's settings"),
  deleteSubscription: route("DELETE", SUBSCRIPTION, "write", "Delete a subscription and its history"),
  pause: route("POST", `${SUBSCRIPTION}/pause`, "write", "Pause, whatever `enabled` says"),
  resume: route("POST", `${SUBSCRIPTION}/resume`, "write", "Resume, whatever `enabled` says"),
  reset: route("POST", `${SUBSCRIPTION}/reset`, "write", "Follow `enabled` again"),
  trigger: route("POST", `${SUBSCRIPTION}/trigger`, "write", "Run now, under the overlap policy"),
  backfill: route("POST", `${SUBSCRIPTION}/backfill`, "write", "Run the past ticks that were never sent, in order"),
  stopBackfill: route("DELETE", `${SUBSCRIPTION}/backfill`, "write", "Stop a backfill after its current run"),
  listRuns: route("GET", `${SUBSCRIPTION}/runs`, "read", "List runs, newest tick first"),
  getRun: route("GET", RUN, "read", "Get a run, or wait for it to change"),
  report: route("POST", `${RUN}/report`, "report", "Report a run's progress or end"),
  cancelRun: route("POST", `${RUN}/cancel`, "write", "Cancel an active run"),
  retryRun: route("POST", `${RUN}/retry`, "write", "Run a finished run's tick again"),
  listAgents: route("GET", "/v1/agents", "read", "List agents"),
  declare: route("PUT", AGENT, "write", "Declare an agent's set of subscriptions"),
  getAgent: route("GET", AGENT, "read", "Get an agent's totals and rejected entries"),
  deleteAgent: route("DELETE", AGENT, "write", "Delete a page of an agent's subscriptions"),
  pauseAgent: route("POST", `${AGENT}/pause`, "write", "Pause a page of an agent's subscriptions"),
  resumeAgent: route("POST", `${AGENT}/resume`, "write", "Undo the agent's pause on a page of its subscriptions"),
  signingSecret: route("GET", `${AGENT}/signing-secret`, "write", "Get the secret that signs an agent's deliveries"),
  createKey: route("POST", "/v1/keys", "admin", "Create an API key"),
  listKeys: route("GET", "/v1/keys", "admin", "List API keys"),
  deleteKey: route("DELETE", "/v1/keys/{key}", "admin", "Revoke an API key"),
};

interface Signature<Reply, Body = undefined, Query = undefined> {
  reply: Reply;
  body: Body;
  query: Query;
}

/** What each route takes and gives. A reply of `undefined` is a 204. */
export interface Signatures {
  health: Signature<{ status: "ok"; channel: string }>;
  openapi: Signature<object>;
  overview: Signature<api.Overview>;
  preview: Signature<api.Preview, api.PreviewRequest>;
  listSubscriptions: Signature<api.SubscriptionPage, undefined, api.SubscriptionQuery>;
  createSubscription: Signature<Subscription, DefinitionInput & { id?: string }>;
  putSubscription: Signature<Subscription, DefinitionInput, { ifAbsent?: boolean }>;
  getSubscription: Signature<Subscription, undefined, { secrets?: boolean }>;
  patchSubscription: Signature<Subscription, DefinitionPatch>;
  deleteSubscription: Signature<undefined>;
  pause: Signature<Subscription, api.PauseRequest>;
  resume: Signature<Subscription, api.PauseRequest>;
  reset: Signature<Subscription, api.PauseRequest>;
  trigger: Signature<api.Triggered, api.TriggerRequest>;
  backfill: Signature<api.BackfillStarted, api.BackfillRequest>;
  stopBackfill: Signature<undefined>;
  listRuns: Signature<api.RunPage, undefined, api.RunQuery>;
  getRun: Signature<Run, undefined, api.WaitQuery>;
  report: Signature<Run, Report>;
  cancelRun: Signature<Run>;
  retryRun: Signature<api.Triggered>;
  listAgents: Signature<api.AgentPage, undefined, api.PageQuery>;
  declare: Signature<api.Declared, api.Declaration, { dryRun?: boolean }>;
  getAgent: Signature<api.Agent>;
  deleteAgent: Signature<api.AgentChange, undefined, api.PageQuery>;
  pauseAgent: Signature<api.AgentChange, api.PauseRequest, api.PageQuery>;
  resumeAgent: Signature<api.AgentChange, api.PauseRequest, api.PageQuery>;
  signingSecret: Signature<{ secret: string }>;
  createKey: Signature<api.CreatedKey, api.KeyRequest>;
  listKeys: Signature<api.KeyPage, undefined, api.PageQuery>;
  deleteKey: Signature<undefined>;
}

export type RouteName = keyof Signatures;

/** The values for the placeholders in a route's path. */
export interface PathParams {
  agent: string;
  id: string;
  run: string;
  key: string;
}

export function pathOf(name: RouteName, params: Partial<PathParams> = {}): string {
  return ROUTES[name].path.replace(/{(\w+)}/g, (_, param: keyof PathParams) => encodeURIComponent(params[param] ?? ""));
}
