import { startBelfry } from "../test/support/belfry.ts";
import { eachOf, median, percentile, printTable, sleepUntil } from "./support/measure.ts";
import { startReceiver } from "./support/receiver.ts";
import { runtimeMb } from "./support/runtime-process.ts";

const SUBSCRIPTIONS = 500;
const EVERY_SECONDS = 5;
const MINUTES = 10;

/** A hundred ticks a second, spread over five instants in every five seconds. */
export async function soak(): Promise<void> {
  using receiver = await startReceiver();
  const belfry = await startBelfry();
  try {
    await eachOf(SUBSCRIPTIONS, 8, (index) => {
      const cron = `${index % EVERY_SECONDS}/${EVERY_SECONDS} * * * * *`;
      return belfry.client.putSubscription(
        { agent: "soak", id: `job-${index}` },
        { cron, target: { url: receiver.url } },
      );
    });
    const start = Math.ceil(Date.now() / 1000) * 1000 + 10_900;
    await sleepUntil(start);
    await receiver.take();

    const rows = [];
    for (let minute = 1; minute <= MINUTES; minute++) {
      await sleepUntil(start + minute * 60_000);
      const lateness = (await receiver.take()).map((arrival) => arrival % 1000);
      rows.push({
        minute,
        ticks: lateness.length,
        "median, ms": median(lateness),
        "p99, ms": percentile(lateness, 0.99),
        "memory, MB": runtimeMb(),
      });
    }
    printTable("Sustained load", rows);
  } finally {
    await belfry.stop();
  }
}
