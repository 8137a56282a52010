import type { Client } from "../../client/client.ts";
import { hasCode } from "../../client/errors.ts";
import type { Declared, Rejected } from "../../contract/api.ts";
import { LIMITS } from "../../contract/limits.ts";
import type { Subscription, SubscriptionName } from "../../contract/subscription.ts";
import { readJson } from "../arguments.ts";
import { EXIT } from "../exit.ts";
import type { Session } from "../session.ts";
import { say, warn, withProgress } from "../terminal/output.ts";
import { nameOf, sayDeclared } from "../terminal/subscription-view.ts";
import { type Entry, entriesOf } from "./file.ts";
import { type Step, stepFor } from "./plan.ts";
import { rehearse } from "./rehearse.ts";

interface ApplyOptions {
  dryRun?: boolean;
  prune?: boolean;
}

/** The lists hold `agent/id`. */
interface Applied extends Declared {
  finished: string[];
  /** What `--prune` left, because an entry of the same agent was rejected. */
  spared: string[];
}

const AT_ONCE = 8;

export async function apply(session: Session, path: string, options: ApplyOptions): Promise<void> {
  const entries = entriesOf(readJson(path), Date.now());
  const { client } = session;
  const applied: Applied = {
    created: [],
    updated: [],
    unchanged: [],
    removed: [],
    rejected: [],
    finished: [],
    spared: [],
  };
  const { removed, spared, ...outcomes } = applied;

  await withProgress(
    () => `Applied ${Object.values(outcomes).flat().length} of ${entries.length}`,
    async () => {
      const secrets = (await client.overview()).caller.access === "admin";
      for (const [agent, own] of Map.groupBy(entries, (entry) => entry.agent)) {
        const stored = await Array.fromAsync(client.subscriptions({ agent, secrets, limit: LIMITS.pageSize }));
        await applyAgent(client, agent, own, stored, options, applied);
      }
    },
  );

  session.answer(applied, () => {
    for (const name of applied.finished) say(`  ${name} had finished, and is not made again`, "dim");
    for (const name of spared) warn(`! ${name} is not pruned, because an entry of its agent is rejected.`);
    sayDeclared(applied, options.dryRun);
  });
  if (applied.rejected.length > 0) process.exitCode = EXIT.failed;
}

async function applyAgent(
  client: Client,
  agent: string,
  entries: Entry[],
  stored: Subscription[],
  { dryRun, prune }: ApplyOptions,
  applied: Applied,
): Promise<void> {
  const storedById = new Map(stored.map((subscription) => [subscription.id, subscription]));
  const toDeclare: SubscriptionName[] = [];
  const steps = entries.map((entry) => stepFor(entry, storedById.get(entry.id)));
  const toDefine = steps.filter(({ define }) => define).map(({ entry }) => entry);
  const named = new Set(entries.map(({ id }) => id));
  const extras = prune ? stored.filter(({ id }) => !named.has(id)) : [];
  const rejected = dryRun || extras.length > 0 ? await rehearse(client, agent, toDefine) : [];
  if (extras.length > 0 && rejected.length > 0) rejected.push(...putOff(steps, rejected));
  const foreseen = new Set(rejected.map(({ id }) => id));

  await inParallel(steps, async (step) => {
    const { entry } = step;
    if (foreseen.has(entry.id)) return;
    try {
      if (!dryRun) await perform(client, step);
      applied[step.change].push(nameOf(entry));
      if (step.declare) toDeclare.push(entry);
    } catch (error) {
      if (!hasCode(error, "invalid_request", "forbidden")) throw error;
      rejected.push(rejectionOf(entry, error.message));
    }
  });
  applied.rejected.push(...rejected);

  // A rejected entry may be one of the extras under a new id.
  if (rejected.length > 0) applied.spared.push(...extras.map(nameOf));
  else {
    await inParallel(extras, async (extra) => {
      if (!dryRun) await client.deleteSubscription(extra);
      applied.removed.push(nameOf(extra));
    });
  }
  if (!dryRun) applied.rejected.push(...(await markDeclared(client, toDeclare)));
}

/** While nothing is pruned, a renamed subscription would run under both its ids. */
function putOff(steps: Step[], rejected: Rejected[]): Rejected[] {
  const refused = new Set(rejected.map(({ id }) => id));
  const reason = "Not added while another entry is rejected, since it could run beside one that it replaces.";
  return steps.flatMap(({ entry, change }) =>
    change === "created" && !refused.has(entry.id) ? [rejectionOf(entry, reason)] : [],
  );
}

function rejectionOf({ agent, id, definition }: Entry, reason: string): Rejected {
  return { agent, id, schedule: definition.cron, reason };
}

async function perform(client: Client, { entry, define, steer }: Step): Promise<void> {
  // Defined first, so that a rejected entry pauses nothing; and disabled, so that no tick slips in before the pause.
  if (steer === "pause" && define) await client.putSubscription(entry, { ...entry.definition, enabled: false });
  if (steer === "pause") await client.pause(entry, { reason: entry.pause?.reason });
  if (define) await client.putSubscription(entry, entry.definition);
  if (steer === "resume") await client.resume(entry);
}

/**
 * Lets the next sync take these over, or remove them. A declaration must repeat all that is declared already, and all
 * that was rejected. Returns what this one newly rejects.
 */
async function markDeclared(client: Client, names: SubscriptionName[]): Promise<Rejected[]> {
  const agent = names[0]?.agent;
  if (agent === undefined) return [];
  const ids = new Set(names.map(({ id }) => id));
  const all = await Array.fromAsync(client.subscriptions({ agent, limit: LIMITS.pageSize }));
  const standing = (await client.getAgent(agent)).rejected.filter(({ id }) => !ids.has(id));
  const isStanding = ({ id }: { id: string }): boolean => standing.some((entry) => entry.id === id);
  const subscriptions = [
    ...all.filter((each) => (each.source === "declared" || ids.has(each.id)) && !isStanding(each)),
    ...standing.map(({ id, reason, schedule }) => ({ id, loadError: reason, cron: schedule ?? undefined })),
  ];
  return (await client.declare(agent, { subscriptions })).rejected.filter((entry) => !isStanding(entry));
}

async function inParallel<Item>(items: Item[], work: (item: Item) => Promise<void>): Promise<void> {
  const queue = items.values();
  const worker = async (): Promise<void> => {
    for (const item of queue) await work(item);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, worker));
}
