import { mkdtempDisposable, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chartOf } from "./chart.ts";
import { type Contender, PERIOD_MS } from "./peers/contender.ts";
import { median, percentile, printTable, sleepUntil } from "./support/measure.ts";
import { installPeers } from "./support/programs.ts";
import { startReceiver } from "./support/receiver.ts";

const IDLE_MS = 15_000;

interface Entry {
  title: string;
  load(): Promise<Contender>;
  leastJobs?: number;
  mostJobs?: number;
  mostBursts?: number;
}

/** For the peers that are far behind the best one, which keeps the run under half an hour. */
const BRIEFLY = { leastJobs: 2, mostBursts: 3 };

const CONTENDERS: Record<string, Entry> = {
  belfry: { title: "Belfry", load: async () => (await import("./peers/belfry.ts")).start },
  bullmq: { title: "BullMQ", load: async () => (await import("./peers/bullmq.ts")).start },
  alarm: {
    title: "A bare alarm",
    load: async () => (await import("./peers/objects.ts")).onObjects("BareAlarm"),
    ...BRIEFLY,
  },
  agents: {
    title: "Agents SDK",
    load: async () => (await import("./peers/objects.ts")).onObjects("SdkAgent"),
    ...BRIEFLY,
  },
  // With 1,000, one burst would not be over when the next is due.
  temporal: {
    title: "Temporal",
    load: async () => (await import("./peers/temporal.ts")).start,
    ...BRIEFLY,
    mostJobs: 100,
  },
};

export interface LatenessOptions {
  sizes: number[];
  only: string[] | undefined;
  bursts: number;
  chart: string | undefined;
}

export async function lateness({ sizes, only, bursts, chart }: LatenessOptions): Promise<void> {
  installPeers();
  const bars = [];
  for (const count of sizes) {
    const rows = [];
    for (const [name, { title, load, mostJobs = Infinity, leastJobs = 1, mostBursts = Infinity }] of Object.entries(
      CONTENDERS,
    )) {
      if (count > mostJobs || count < leastJobs || (only && !only.includes(name))) continue;
      const all = await burstsOf(await load(), count, 1 + Math.min(bursts, mostBursts));
      const steady = all.slice(1);
      const p99s = steady.map((burst) => percentile(burst, 0.99));
      rows.push({
        "": title,
        "first p99": percentile(all[0] ?? [], 0.99),
        "steady median": median(steady.map(median)),
        "steady p99": median(p99s),
        "p99 of each burst": p99s.map(Math.round).join(", "),
        earliest: Math.min(...all.flat()),
        arrived: `${all.flat().length} of ${count * all.length}`,
      });
      bars.push({ count, title, ms: median(p99s) });
    }
    printTable(`Lateness in ms, N = ${count}`, rows);
    const [own, ...peers] = rows.map((row) => row["steady p99"]);
    if (own && peers.length > 0)
      console.log(`\nBelfry's steady p99 is ${(own / Math.min(...peers)).toFixed(2)}× the best peer's.`);
  }
  if (chart) await writeFile(chart, chartOf(bars));
}

/** For each burst, how late each of its requests arrived. */
async function burstsOf(start: Contender, count: number, bursts: number): Promise<number[][]> {
  await using stack = new AsyncDisposableStack();
  const receiver = stack.use(await startReceiver());
  const { path: dataDir } = stack.use(await mkdtempDisposable(join(tmpdir(), "belfry-bench-")));
  const setUpMs = 8000 + count * 15;
  const startAt = Math.ceil((Date.now() + setUpMs + IDLE_MS) / PERIOD_MS) * PERIOD_MS;
  await start({ count, url: receiver.url, startAt, dataDir }, stack);
  if (Date.now() > startAt - IDLE_MS) throw new Error("Registering left too little idle time before the first tick.");

  const found: number[][] = [];
  for (let tick = startAt; found.length < bursts; tick += PERIOD_MS) {
    // A request that came early would show here, as a negative lateness.
    await sleepUntil(tick + PERIOD_MS - 7000);
    found.push((await receiver.take()).map((arrival) => arrival - tick));
  }
  return found;
}
