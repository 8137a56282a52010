// Builds dist/. With --package, also the type declarations, which only an installed copy needs.
import { execFileSync } from "node:child_process";
import { globSync } from "node:fs";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { build } from "esbuild";
import { dashboardFiles } from "./build-dashboard.ts";

const COMMON = { outdir: "dist", format: "esm", target: "es2024", write: false } as const;

await Promise.all([buildWorker(), buildModules(), buildDashboard()]);
if (process.argv.includes("--package")) buildDeclarations();

async function buildWorker(): Promise<void> {
  const { outputFiles } = await build({
    ...COMMON,
    entryPoints: { worker: "src/index.ts" },
    bundle: true,
    conditions: ["workerd", "worker", "browser"],
    external: ["cloudflare:*"],
  });
  await Promise.all(outputFiles.map(({ path, text }) => replaceFile(path, text)));
}

/** File by file, so that a command loads only its own code, and an app's bundler takes only what the app imports. */
async function buildModules(): Promise<void> {
  const entryPoints = globSync("src/{cli,client,contract,engine,schedule}/**/*.ts").filter(
    (path) => !path.endsWith(".d.ts"),
  );
  const { outputFiles } = await build({ ...COMMON, entryPoints, outbase: "src" });
  const withJsImports = (text: string): string => text.replace(/(?<=(?:from |import\()"\.[^"]*)\.ts"/g, '.js"');
  await Promise.all(outputFiles.map(({ path, text }) => replaceFile(path, withJsImports(text))));
}

async function buildDashboard(): Promise<void> {
  await Promise.all((await dashboardFiles()).map(({ path, text }) => replaceFile(path, text)));
}

function buildDeclarations(): void {
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.types.json"], {
    stdio: "inherit",
  });
}

/** Renames into place, so that a scheduler or a test that is running never reads half a file. */
async function replaceFile(path: string, text: string): Promise<void> {
  // Not beside the file: a runtime that is starting lists dist/dashboard, and would trip over the draft.
  const draft = `dist/${crypto.randomUUID()}.tmp`;
  await mkdir(dirname(path), { recursive: true });
  await writeFile(draft, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  await rename(draft, path);
}
