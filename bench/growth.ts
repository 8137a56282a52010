import { setTimeout as delay } from "node:timers/promises";
import { startBelfry } from "../test/support/belfry.ts";
import { median, pollUntil, printTable, sleepUntil, timeMs } from "./support/measure.ts";
import { type Receiver, startReceiver } from "./support/receiver.ts";

type Client = Awaited<ReturnType<typeof startBelfry>>["client"];
type Call = (index: number) => unknown;

const ROUNDS = 5;
const SAMPLES_A_ROUND = 21;
const BATCH = 250;
const BACKFILL = 4000;
const LONG = { agent: "history", id: "long" };
const RARE = "0 8 29 2 *";
/** The runtime evicts an object after 10 idle seconds. Each round starts with its objects cold. */
const EVICTION_MS = 15_000;

/** Both sizes run side by side and take turns, since a machine's speed drifts by more than they differ. */
export async function growth(): Promise<void> {
  using receiver = await startReceiver();
  const [small, large] = [await startBelfry(), await startBelfry()];
  try {
    await fill(small.client, receiver, 2000, 4000);
    await fill(large.client, receiver, 20_000, 40_000);

    const samples: Record<string, [number[], number[]]> = {};
    for (let round = 0; round < ROUNDS; round++) {
      await delay(EVICTION_MS);
      const [onSmall, onLarge] = [callsOf(small.client, receiver, round), callsOf(large.client, receiver, round)];
      for (const name of Object.keys(onSmall) as (keyof typeof onSmall)[]) {
        samples[name] ??= [[], []];
        for (let index = 0; index < SAMPLES_A_ROUND; index++) {
          samples[name][0].push(await timeMs(() => onSmall[name](index)));
          samples[name][1].push(await timeMs(() => onLarge[name](index)));
        }
      }
    }
    samples["tick, until it arrives"] = [
      await latenessOfTicks(small.client, receiver),
      await latenessOfTicks(large.client, receiver),
    ];

    const rows = Object.entries(samples).map(([name, [ofSmall, ofLarge]]) => ({
      "": name,
      "2,000 subscriptions, 4,000 runs": median(ofSmall),
      "20,000 and 40,000": median(ofLarge),
      ratio: median(ofLarge) / median(ofSmall),
    }));
    printTable("Growth: median time in ms", rows);
  } finally {
    await Promise.all([small.stop(), large.stop()]);
  }
}

async function fill(client: Client, { url }: Receiver, subscriptions: number, runs: number): Promise<void> {
  await client.putSubscription(LONG, { cron: "* * * * * *", enabled: false, target: { url } });
  const start = Math.floor(Date.now() / 1000 - 86_400);
  for (let done = 0; done < runs; done += BACKFILL) {
    const [from, to] = [done, done + BACKFILL - 1].map((second) => new Date((start + second) * 1000).toISOString());
    await client.backfill(LONG, { from, to });
    await pollUntil(async () => (await client.getSubscription(LONG)).backfill === null);
  }

  const entries = Array.from({ length: BATCH }, (_, index) => ({ id: `job-${index}` }));
  for (let done = 0; done < subscriptions; done += BATCH) {
    await client.declare(`agent-${done}`, { defaults: { cron: RARE, target: { url } }, subscriptions: entries });
    // A pause, so that evictions keep the runtime's open files under the usual limit.
    await delay(500);
  }
}

function callsOf(client: Client, { url }: Receiver, round: number) {
  let cursor: string | undefined;
  return {
    register: (index) =>
      client.putSubscription({ agent: `new-${round}`, id: `${index}` }, { cron: RARE, target: { url } }),
    // This agent sorts after the pages that are listed, so neither call warms the other's objects.
    get: (index) => client.getSubscription({ agent: "agent-750", id: `job-${index}` }),
    "list page": async () => {
      cursor = (await client.listSubscriptions({ cursor })).nextCursor ?? undefined;
    },
    "history page": () => client.listRuns(LONG),
  } satisfies Record<string, Call>;
}

async function latenessOfTicks(client: Client, receiver: Receiver): Promise<number[]> {
  await receiver.take();
  await client.resume(LONG);
  await sleepUntil(Math.ceil(Date.now() / 1000) * 1000 + 20_500);
  await client.pause(LONG);
  return (await receiver.take()).map((arrival) => arrival % 1000);
}
