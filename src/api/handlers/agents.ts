import type { Agent, AgentChange } from "../../contract/api.ts";
import { LIMITS } from "../../contract/limits.ts";
import { ok, type Result, refuse } from "../../contract/problems.ts";
import type { SubscriptionName } from "../../contract/subscription.ts";
import { discloseTarget } from "../../core/view.ts";
import { agentSecret } from "../../dispatch/credentials.ts";
import { everyDirectory, homeDirectoryOf, type Peers } from "../../objects/peers.ts";
import type { Checked, Handlers } from "../context.ts";
import { pageOf, pageOfEntries } from "../paging.ts";
import { steeringOf } from "./subscriptions.ts";

type Names = "overview" | "listAgents" | "getAgent" | "deleteAgent" | "pauseAgent" | "resumeAgent" | "signingSecret";
type Shard = ReturnType<Peers["directory"]>;

export const agentHandlers: Handlers<Names> = {
  async overview({ peers, caller, settings }) {
    const { agent: own } = caller;
    const parts = await gather(peers, (shard) => (own === null ? shard.totals() : shard.agent(own)));
    const { agent: _, rejected, ...tally } = sumOf("", parts);
    const target = caller.target && discloseTarget(caller.target, caller.access === "read" ? "origins" : "urls");
    return ok({
      channel: settings.channel,
      caller: { ...caller, target },
      ...tally,
      rejected: rejected.slice(0, LIMITS.declarationSize),
    });
  },

  async listAgents({ peers, caller: { agent: own }, query }) {
    const read = async (after: string, count: number): Promise<Agent[]> => {
      const parts = await gather(peers, (shard) => (own === null ? shard.agents(after, count) : shard.agent(own)));
      return [...Map.groupBy(parts, ({ agent }) => agent)].map(([agent, itsParts]) => sumOf(agent, itsParts));
    };
    const page = await pageOf(query, ({ agent }: Agent) => agent, read);
    return page.ok ? ok({ agents: page.value.items, nextCursor: page.value.nextCursor }) : page;
  },

  async getAgent({ peers, params: { agent } }) {
    const parts = await gather(peers, (shard) => shard.agent(agent));
    return parts.length > 0 ? ok(sumOf(agent, parts)) : refuse("not_found", "This agent has no subscriptions.");
  },

  async deleteAgent(request) {
    const { peers, caller, params } = request;
    const changed = await changePage(request, (name) => peers.subscription(name).remove(name, caller));
    if (changed.ok) await homeDirectoryOf(peers, params.agent).setRejected(params.agent, []);
    return changed;
  },

  pauseAgent(request) {
    const { peers, caller } = request;
    const steering = { ...steeringOf("pause", request), isForAgent: true };
    return changePage(request, (name) => peers.subscription(name).steer(steering, caller));
  },

  resumeAgent(request) {
    const { peers, caller } = request;
    const steering = { ...steeringOf("resume", request), isForAgent: true };
    return changePage(request, async (name) => {
      const steered = await peers.subscription(name).steer(steering, caller);
      return { ok: steered.ok && steered.value.state !== "paused" };
    });
  },

  signingSecret: ({ settings, params }) => ok({ secret: agentSecret(settings.signingKeys[0] ?? "", params.agent) }),
};

async function gather(peers: Peers, read: (shard: Shard) => Promise<Agent[]>): Promise<Agent[]> {
  return (await Promise.all(everyDirectory(peers).map(read))).flat();
}

function sumOf(agent: string, parts: Agent[]): Agent {
  const total = (field: "subscriptions" | "paused" | "failing"): number =>
    parts.reduce((sum, part) => sum + part[field], 0);
  const rejected = parts.flatMap((part) => part.rejected);
  return { agent, subscriptions: total("subscriptions"), paused: total("paused"), failing: total("failing"), rejected };
}

/** The largest page by default, since whoever pauses an agent means all of it. */
async function changePage(
  { peers, params: { agent }, query }: Pick<Checked<"deleteAgent">, "peers" | "params" | "query">,
  change: (name: SubscriptionName) => Promise<{ ok: boolean }>,
): Promise<Result<AgentChange>> {
  const page = await pageOfEntries(peers, { agent }, { limit: LIMITS.pageSize, ...query });
  if (!page.ok) return page;
  const { items, nextCursor } = page.value;
  const changed = await Promise.all(items.map(async ({ id }) => ((await change({ agent, id })).ok ? [id] : [])));
  return ok({ ids: changed.flat(), nextCursor });
}
