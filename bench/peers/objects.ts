import { join } from "node:path";
import { build } from "esbuild";
import { Miniflare } from "miniflare";
import { withDirectFetch } from "../../src/cli/local/direct-fetch.ts";
import { eachOf } from "../support/measure.ts";
import type { Contender } from "./contender.ts";

export function onObjects(objectClass: "SdkAgent" | "BareAlarm"): Contender {
  return async ({ count, url, startAt, dataDir }, stack) => {
    const { outputFiles } = await build({
      entryPoints: [join(import.meta.dirname, "objects-worker.ts")],
      bundle: true,
      write: false,
      format: "esm",
      conditions: ["workerd"],
      external: ["cloudflare:*", "node:*"],
      alias: { path: "node:path" },
    });
    const { manifest, env } = withDirectFetch(outputFiles[0]?.text ?? "");
    const config = {
      name: "peer",
      compatibilityDate: "2026-12-01",
      manifest: { ...manifest, modulesRoot: dataDir },
      env,
      exports: { [objectClass]: { type: "durable-object" as const, storage: "sqlite" as const } },
    };
    const miniflare = new Miniflare({
      host: "127.0.0.1",
      cf: false,
      logRequests: false,
      resourcePersistencePath: dataDir,
      workers: [{ config }],
    });
    stack.defer(() => miniflare.dispose());
    const address = await miniflare.ready;
    await eachOf(count, 8, async (index) => {
      const body = JSON.stringify({ objectClass, name: `job-${index}`, job: { url, startAt } });
      const response = await fetch(address, { method: "POST", body });
      if (!response.ok) throw new Error(await response.text());
    });
  };
}
