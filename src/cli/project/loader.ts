import { join, resolve } from "node:path";
import { createJiti } from "jiti";
import type { Crons } from "../../engine/job.ts";
import { loadCrons } from "../../engine/load-crons.ts";
import { DEFAULT_CRONS_DIR } from "./conventions.ts";

export interface Loader {
  crons(): Promise<Crons>;
  /** What the folder's `_context` file exports by default, if there is one. */
  context(): Promise<(() => unknown) | undefined>;
  /** The project's own files that have been loaded so far. */
  files(): string[];
}

/** Loads jobs as a bundler would: TypeScript with enums, `.js` for `.ts` in imports, and tsconfig's paths. */
export function createLoader(dir: string = DEFAULT_CRONS_DIR): Loader {
  const base = join(resolve(dir), "_");
  const jiti = createJiti(base, { interopDefault: false, tsconfigPaths: true });
  return {
    crons: () => loadCrons(dir, { importModule: (url) => jiti.import(url) }),
    async context() {
      const url = jiti.esmResolve("./_context", { try: true });
      return url ? (await jiti.import<{ default?: () => unknown }>(url)).default : undefined;
    },
    files: () => Object.keys(jiti.cache).filter((path) => !path.includes("node_modules")),
  };
}
