import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";
import { PAGES } from "../src/contract/pages.ts";

const SOURCE = "src/dashboard";
const OUT = "dist/dashboard";

/** The dashboard's static assets, each with the path that it belongs at. */
export async function dashboardFiles(): Promise<{ path: string; text: string }[]> {
  const { outputFiles } = await build({
    entryPoints: { dashboard: `${SOURCE}/main.tsx`, styles: `${SOURCE}/styles/index.css` },
    tsconfig: "tsconfig.dashboard.json",
    outdir: OUT,
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2024",
    write: false,
  });
  const copies = (await readdir(`${SOURCE}/static`)).map((name) => copy(`static/${name}`, name));
  // A file for each page, so that every other path reaches the Worker without a list of its routes.
  const pages = Object.values(PAGES).map((path) => copy("page.html", `${path.slice(1) || "index"}.html`));
  return [...outputFiles, ...(await Promise.all([...copies, ...pages]))];
}

async function copy(from: string, to: string): Promise<{ path: string; text: string }> {
  return { path: join(OUT, to), text: await readFile(join(SOURCE, from), "utf8") };
}
