import { mkdir, rename, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { type BuildOptions, build } from "esbuild";

await Promise.all([
  bundle({
    entryPoints: { worker: "src/index.ts" },
    conditions: ["workerd", "worker", "browser"],
    external: ["cloudflare:*"],
  }),
]);

async function bundle(options: BuildOptions): Promise<void> {
  const common = { outdir: "dist", bundle: true, format: "esm", target: "es2024" } as const;
  const { outputFiles } = await build({ ...common, ...options, write: false });
  await Promise.all(outputFiles.map(({ path, text }) => replaceFile(path, text)));
}

/** Renames into place, so that a scheduler or a test that is running never reads half a file. */
async function replaceFile(path: string, text: string): Promise<void> {
  const draft = `${path}.${process.pid}.tmp`;
  await mkdir(dirname(path), { recursive: true });
  await writeFile(draft, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  await rename(draft, path);
}
