import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { appendFile, copyFile, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { installedPath } from "../../src/cli/installation.ts";
import { startRuntime } from "../../src/cli/local/runtime.ts";
import { createClient } from "../../src/client/index.ts";
import { SIGNING_KEY, TOKEN } from "../support/belfry.ts";

/** Belfry on the real runtime, which can be killed or given new code. Each time it comes back on the same data. */
export async function startMortalBelfry() {
  const folder = await mkdtemp(join(tmpdir(), "belfry-crashes-"));
  const workerPath = join(folder, "worker.js");
  await copyFile(installedPath("dist/worker.js"), workerPath);

  // Miniflare does not tell which process is workerd, but Node tells of each one that this test starts.
  const children = [];
  const onChild = ({ process }) => children.push(process);
  subscribe("child_process", onChild);

  const vars = { BELFRY_TOKEN: TOKEN, BELFRY_SIGNING_KEY: SIGNING_KEY, ALLOW_PRIVATE_TARGETS: "true" };
  const start = () => startRuntime({ dataDir: join(folder, "data"), workerPath, vars, onLog: () => {} });
  let runtime = await start();

  return {
    get client() {
      return createClient({ url: runtime.url, token: TOKEN });
    },
    async kill(downMs) {
      const workerd = children.findLast(({ spawnfile }) => spawnfile.includes("workerd"));
      const exited = once(workerd, "exit");
      process.kill(workerd.pid, "SIGKILL");
      // At once, or Miniflare would start another before the time is up.
      await Promise.all([exited, runtime.stop(), sleep(downMs)]);
      runtime = await start();
    },
    async reload() {
      await appendFile(workerPath, "\n// A new release.\n");
      await runtime.stop();
      runtime = await start();
    },
    async stop() {
      unsubscribe("child_process", onChild);
      await runtime.stop();
      await rm(folder, { recursive: true, force: true });
    },
  };
}
