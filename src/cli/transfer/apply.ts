import type { Client } from "../../client/client.ts";
import { hasCode } from "../../client/errors.ts";
import type { Declared, Rejected } from "../../contract/api.ts";
import { LIMITS } from "../../contract/limits.ts";
import type { Subscription, SubscriptionName } from "../../contract/subscription.ts";
import { readJson } from "../arguments.ts";
import { EXIT } from "../exit.ts";
import type { Session } from "../session.ts";
import { say, withProgress } from "../terminal/output.ts";
import { nameOf, sayDeclared } from "../terminal/subscription-view.ts";
import { type Entry, entriesOf } from "./file.ts";
import { type Step, stepFor } from "./plan.ts";

interface ApplyOptions {
  dryRun?: boolean;
  prune?: boolean;
}

/** The lists hold `agent/id`. */
interface Applied extends Declared {
  finished: string[];
}

const AT_ONCE = 8;

export async function apply(session: Session, path: string, options: ApplyOptions): Promise<void> {
  const entries = entriesOf(readJson(path), Date.now());
  const { client } = session;
  const applied: Applied = { created: [], updated: [], unchanged: [], removed: [], rejected: [], finished: [] };

  await withProgress(
    () => `Applied ${Object.values(applied).flat().length - applied.removed.length} of ${entries.length}`,
    async () => {
      const secrets = (await client.overview()).caller.access === "admin";
      for (const [agent, own] of Map.groupBy(entries, (entry) => entry.agent)) {
        const stored = await Array.fromAsync(client.subscriptions({ agent, secrets, limit: LIMITS.pageSize }));
        await applyAgent(client, own, stored, options, applied);
      }
    },
  );

  session.answer(applied, () => {
    for (const name of applied.finished) say(`  ${name} had finished, and is not made again`, "dim");
    sayDeclared(applied, options.dryRun);
  });
  if (applied.rejected.length > 0) process.exitCode = EXIT.failed;
}

async function applyAgent(
  client: Client,
  entries: Entry[],
  stored: Subscription[],
  { dryRun, prune }: ApplyOptions,
  applied: Applied,
): Promise<void> {
  const storedById = new Map(stored.map((subscription) => [subscription.id, subscription]));
  const toDeclare: SubscriptionName[] = [];

  await inParallel(entries, async (entry) => {
    const step = stepFor(entry, storedById.get(entry.id));
    try {
      if (!dryRun) await perform(client, step);
      applied[step.change].push(nameOf(entry));
      if (step.declare) toDeclare.push(entry);
    } catch (error) {
      if (!hasCode(error, "invalid_request", "forbidden")) throw error;
      applied.rejected.push({
        agent: entry.agent,
        id: entry.id,
        schedule: entry.definition.cron,
        reason: error.message,
      });
    }
  });

  const named = new Set(entries.map(({ id }) => id));
  await inParallel(prune ? stored.filter(({ id }) => !named.has(id)) : [], async (extra) => {
    if (!dryRun) await client.deleteSubscription(extra);
    applied.removed.push(nameOf(extra));
  });
  if (!dryRun) applied.rejected.push(...(await markDeclared(client, toDeclare)));
}

async function perform(client: Client, { entry, change, define, steer }: Step): Promise<void> {
  // Disabled at first, so that no tick slips in before the pause.
  if (steer === "pause" && change === "created")
    await client.putSubscription(entry, { ...entry.definition, enabled: false });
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
