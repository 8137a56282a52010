import { execFileSync } from "node:child_process";
import { mkdir, readdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { type BuildOptions, build } from "esbuild";

const written = new Set<string>();

await Promise.all([
  bundle({
    entryPoints: { worker: "src/index.ts" },
    conditions: ["workerd", "worker", "browser"],
    external: ["cloudflare:*"],
  }),
  // Split, so that a command loads only its own code, and a bundler leaves out what an app does not import.
  bundle({
    entryPoints: {
      client: "src/client/index.ts",
      engine: "src/engine/index.ts",
      "cli/bin": "src/cli/bin.ts",
      "cli/job-process": "src/cli/local/job-process.ts",
    },
    platform: "neutral",
    packages: "external",
    splitting: true,
    chunkNames: "chunks/[name]-[hash]",
  }),
]);

if (process.argv.includes("--package")) await finishPackage();

async function bundle(options: BuildOptions): Promise<void> {
  const common = { outdir: "dist", bundle: true, format: "esm", target: "es2024" } as const;
  const { outputFiles } = await build({ ...common, ...options, write: false });
  // Chunks first: an entry point must not name one that is not there yet.
  const isChunk = ({ path }: { path: string }): number => Number(dirname(path) === resolve("dist/chunks"));
  for (const { path, text } of outputFiles.toSorted((a, b) => isChunk(b) - isChunk(a))) await replaceFile(path, text);
}

/** Renames into place, so that a scheduler or a test that is running never reads half a file. */
async function replaceFile(path: string, text: string): Promise<void> {
  const draft = `${path}.${process.pid}.tmp`;
  await mkdir(dirname(path), { recursive: true });
  await writeFile(draft, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  await rename(draft, path);
  written.add(path);
}

/** Adds the declarations, and drops the chunks that earlier builds left for processes that were still running. */
async function finishPackage(): Promise<void> {
  const chunks = (await readdir("dist/chunks")).map((name) => resolve("dist/chunks", name));
  await Promise.all(chunks.filter((path) => !written.has(path)).map((path) => rm(path)));
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.types.json"], {
    stdio: "inherit",
  });
}
