// The process in which `belfry dev` runs the scheduler. It lasts for as long as its parent stays connected.
import { messageOf } from "../../client/errors.ts";
import { type Runtime, type RuntimeOptions, startRuntime } from "./runtime.ts";

export type SchedulerSetup = Pick<RuntimeOptions, "port" | "dataDir" | "vars">;
export type SchedulerNews = { url: string } | { error: string } | { log: string };

/** On Cloudflare, the cron trigger in wrangler.toml does this. */
const WATCHDOG_MS = 15 * 60_000;

const tell = (news: SchedulerNews): unknown => process.send?.(news, () => {});

// The setup holds secrets, which arguments would show to every user of the machine.
process.once("message", async (setup: SchedulerSetup) => {
  const starting = startRuntime({ ...setup, onLog: (log) => tell({ log }) });
  process.once("disconnect", () => starting.then((runtime) => runtime.stop()).finally(() => process.exit()));
  try {
    const runtime = await starting;
    setInterval(() => runWatchdog(runtime), WATCHDOG_MS);
    tell({ url: runtime.url });
  } catch (error) {
    const isTaken = (error as { code?: string }).code === "ERR_ADDRESS_IN_USE";
    tell({ error: isTaken ? `Port ${setup.port} is in use. Choose another with --port.` : messageOf(error) });
  }
});

async function runWatchdog({ miniflare }: Runtime): Promise<void> {
  try {
    const worker = (await miniflare.getWorker()) as unknown as { scheduled(): Promise<unknown> };
    await worker.scheduled();
  } catch (error) {
    tell({ log: `The watchdog did not run. ${messageOf(error)}` });
  }
}
