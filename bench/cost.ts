import { startMeteredBelfry } from "../test/support/metered.ts";
import { CRON, PERIOD_MS, ZONE } from "./peers/contender.ts";
import { eachOf, printTable, sleepUntil } from "./support/measure.ts";
import { startReceiver } from "./support/receiver.ts";

/** Dollars a million, past the amounts that the paid plan includes. */
const PRICES = { request: 0.15, gbSecond: 12.5, rowWritten: 1, rowRead: 0.001 };
const OBJECT_GB = 0.128;
const TARGET_MS = 50;
const SETTLING_TICKS = 4;
const COUNTED_TICKS = 2;

export async function cost(): Promise<void> {
  const rows = [await costOfTicks(1), await costOfTicks(100), await costOfTicks(1000)];
  printTable(`Cost of a tick in steady state, with a target that answers in ${TARGET_MS} ms`, rows);
}

async function costOfTicks(count: number): Promise<Record<string, number>> {
  using receiver = await startReceiver();
  const belfry = await startMeteredBelfry();
  try {
    const startAt = Math.ceil((Date.now() + 5000 + count * 15) / PERIOD_MS) * PERIOD_MS;
    const definition = {
      cron: CRON,
      timezone: ZONE,
      startAt: new Date(startAt).toISOString(),
      target: { url: receiver.url + TARGET_MS },
    };
    await eachOf(count, 8, async (index) => {
      const name = { agent: "bench", id: `job-${index}` };
      await belfry.client.putSubscription(name, definition);
      await belfry.age(name, { expired: 20, kept: 20 });
    });

    const from = startAt + (SETTLING_TICKS - 0.5) * PERIOD_MS;
    await sleepUntil(from);
    await receiver.take();
    await sleepUntil(from + COUNTED_TICKS * PERIOD_MS);
    const ticks = (await receiver.take()).length;
    const requests = belfry.requests().filter(({ at }) => at >= from);
    const mean = (field: string): number => requests.reduce((sum, request) => sum + request[field], 0) / ticks;
    const [written, read, awakeMs] = [mean("rowsWritten"), mean("rowsRead"), mean("awakeMs")];
    const dollars =
      (requests.length / ticks) * PRICES.request +
      written * PRICES.rowWritten +
      read * PRICES.rowRead +
      (awakeMs / 1000) * OBJECT_GB * PRICES.gbSecond;
    return {
      "due at once": count,
      requests: requests.length / ticks,
      "rows written": written,
      "rows read": read,
      "awake, ms": awakeMs,
      "$ a million": dollars,
    };
  } finally {
    await belfry.stop();
  }
}
