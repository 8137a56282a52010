import { setTimeout as delay } from "node:timers/promises";
import { startBelfry } from "../test/support/belfry.ts";
import { median, medianMs, pollUntil, printTable, sleepUntil } from "./support/measure.ts";
import { type Receiver, startReceiver } from "./support/receiver.ts";

type Belfry = Awaited<ReturnType<typeof startBelfry>>;

const SAMPLES = 41;
const BATCH = 250;
const BACKFILL = 4000;
const LONG = { agent: "history", id: "long" };
/** The runtime evicts an object after 10 idle seconds. Both sizes are measured with their objects cold. */
const EVICTION_MS = 15_000;

export async function growth(): Promise<void> {
  using receiver = await startReceiver();
  const belfry = await startBelfry();
  try {
    const target = { url: receiver.url };
    await belfry.client.putSubscription(LONG, { cron: "* * * * * *", enabled: false, target });
    const backfillFrom = Math.floor(Date.now() / 1000 - 86_400) * 1000;
    let [subscriptions, runs] = [0, 0];

    const timesAt = async (wantedSubscriptions: number, wantedRuns: number): Promise<Record<string, number>> => {
      for (; runs < wantedRuns; runs += BACKFILL) {
        const [from, to] = [runs, runs + BACKFILL - 1].map((second) =>
          new Date(backfillFrom + second * 1000).toISOString(),
        );
        await belfry.client.backfill(LONG, { from, to });
        await pollUntil(async () => (await belfry.client.getSubscription(LONG)).backfill === null);
      }
      for (; subscriptions < wantedSubscriptions; subscriptions += BATCH) {
        const entries = Array.from({ length: BATCH }, (_, index) => ({ id: `job-${index}` }));
        await belfry.client.declare(`agent-${subscriptions}`, {
          defaults: { cron: "0 8 29 2 *", target },
          subscriptions: entries,
        });
        // A pause, so that evictions keep the runtime's open files under the usual limit.
        await delay(500);
      }
      await delay(EVICTION_MS);
      return measure(belfry, receiver, subscriptions);
    };

    const [small, large] = [await timesAt(2000, 4000), await timesAt(20_000, 40_000)];
    const rows = Object.entries(small).map(([name, ms]) => ({
      "": name,
      "2,000 subscriptions, 4,000 runs": ms,
      "20,000 and 40,000": large[name] ?? 0,
      ratio: (large[name] ?? 0) / ms,
    }));
    printTable("Growth: median time in ms", rows);
  } finally {
    await belfry.stop();
  }
}

async function measure({ client }: Belfry, receiver: Receiver, size: number): Promise<Record<string, number>> {
  const definition = { cron: "0 8 29 2 *", target: { url: receiver.url } };
  let cursor: string | undefined;
  const times = {
    register: await medianMs(SAMPLES, (index) =>
      client.putSubscription({ agent: `new-${size}`, id: `${index}` }, definition),
    ),
    get: await medianMs(SAMPLES, (index) =>
      client.getSubscription({ agent: `agent-${size - BATCH}`, id: `job-${index}` }),
    ),
    "list page": await medianMs(21, async () => {
      cursor = (await client.listSubscriptions({ cursor })).nextCursor ?? undefined;
    }),
    "history page": await medianMs(SAMPLES, () => client.listRuns(LONG)),
  };

  await receiver.take();
  await client.resume(LONG);
  await sleepUntil(Math.ceil(Date.now() / 1000) * 1000 + 20_500);
  await client.pause(LONG);
  const { runs } = await client.listRuns(LONG, { limit: 20 });
  const lateness = (await receiver.take()).map((arrival) => arrival % 1000);
  const durations = runs.map(({ durationMs }) => durationMs ?? Number.NaN);
  return {
    ...times,
    "tick, until it arrives": median(lateness),
    "tick, until its outcome is decided": median(durations),
  };
}
