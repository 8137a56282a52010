import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { startBelfry } from "./belfry.ts";

/** Like `startBelfry`, with another entry module around the same source. */
export async function startBundled(entry) {
  const folder = await mkdtemp(join(tmpdir(), "belfry-bundled-"));
  const outfile = join(folder, "worker.js");
  const options = { bundle: true, format: "esm", conditions: ["workerd"], external: ["cloudflare:*"] };
  await build({ entryPoints: [entry], outfile, ...options });
  const belfry = await startBelfry({}, outfile);
  await rm(folder, { recursive: true });
  return belfry;
}
