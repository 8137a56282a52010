import { defaultId } from "../../contract/definition.ts";
import { shorten } from "../../contract/json.ts";
import { parse } from "../../contract/parse.ts";
import { ok, type Result, refuseField } from "../../contract/problems.ts";
import { subscriptionId } from "../../contract/schemas/values.ts";
import type { Steering } from "../../core/events.ts";
import type { DefineRequest } from "../../objects/subscription/registry.ts";
import { disclosureFor } from "../auth.ts";
import type { Checked, Handlers, Reply } from "../context.ts";
import { checkOnlySettings } from "../only-settings.ts";

type Names = `${"create" | "put" | "get" | "patch" | "delete"}Subscription` | "pause" | "resume" | "reset";

export const subscriptionHandlers: Handlers<Names> = {
  createSubscription(request) {
    const id = idOf(request.body);
    return id.ok ? define(request, { id: id.value, mustNotReplace: !request.body.id }) : id;
  },
  putSubscription: (request) => define(request, { mustNotReplace: request.query.ifAbsent }),
  patchSubscription: (request) => define(request, { isPatch: true }),

  getSubscription({ peers, params, caller, query }) {
    const disclosure = disclosureFor(caller, query.secrets);
    return disclosure.ok ? peers.subscription(params).get(disclosure.value) : disclosure;
  },
  deleteSubscription: ({ peers, params, caller }) => peers.subscription(params).remove(params, caller),

  pause: (request) => request.peers.subscription(request.params).steer(steeringOf("pause", request), request.caller),
  resume: (request) => request.peers.subscription(request.params).steer(steeringOf("resume", request), request.caller),
  reset: (request) => request.peers.subscription(request.params).steer(steeringOf("reset", request), request.caller),
};

export function steeringOf(
  type: Steering["type"],
  { caller, body }: Pick<Checked<"pause">, "caller" | "body">,
): Steering {
  return { type, by: caller.name, reason: body.reason ?? null };
}

async function define(
  { peers, params, caller, body, origin }: Omit<Checked<"putSubscription">, "query">,
  options: Partial<DefineRequest>,
): Promise<Reply<"putSubscription">> {
  const checked = checkOnlySettings(body);
  if (!checked.ok) return checked;

  const { agent, id } = params;
  const request: DefineRequest = { agent, id, fields: body, isPatch: false, caller, source: "api", origin, ...options };
  const defined = await peers.subscription(request).define(request);
  return defined.ok ? { ...ok(defined.value.subscription), created: defined.value.change === "created" } : defined;
}

/** The id that a body gives, or the default that its expression gives. */
export function idOf({ id, cron }: { id?: string | null; cron?: unknown }): Result<string> {
  if (id) return ok(id);
  if (typeof cron !== "string") return refuseField("id", 'Required, unless there is a "cron" to name it after.');
  const defaulted = parse(subscriptionId, defaultId(cron));
  if (defaulted.ok) return defaulted;
  return refuseField("id", `Required, since the expression ${JSON.stringify(shorten(cron, 40))} cannot serve as one.`);
}
