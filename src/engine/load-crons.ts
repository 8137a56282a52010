import { delay } from "../client/delay.ts";
import { invalid, messageOf } from "../client/errors.ts";
import { checkJob } from "./declaration.ts";
import type { CronJob, Crons, RejectedCron } from "./job.ts";

export interface LoadOptions {
  /** Loads one file, given its URL. By default `import()` does, with whatever loader the app runs under. */
  importModule?: (url: string) => Promise<{ default?: unknown }>;
}

const SCRIPT = /\.[cm]?[jt]sx?$/;
const LOAD_SECONDS = 30;
const NOT_A_JOB = /^[._]|\.(d|test|spec)\.\w+$/;

/**
 * Loads the job that each file of a folder exports by default, under the file's name. A file that fails to load
 * becomes `{ loadError }` and stops no other. Subfolders, tests and names that start with `_` are passed over.
 *
 * @example
 * const crons = await loadCrons<{ db: Database }>(new URL("./crons", import.meta.url));
 */
export async function loadCrons<Context = unknown>(
  dir: string | URL,
  options: LoadOptions = {},
): Promise<Crons<Context>> {
  // Imported this way, Node's modules stay out of a Worker's bundle.
  const { readdir } = process.getBuiltinModule("node:fs/promises");
  const { join, parse } = process.getBuiltinModule("node:path");
  const { fileURLToPath, pathToFileURL } = process.getBuiltinModule("node:url");
  const { importModule = (url) => import(/* webpackIgnore: true */ /* @vite-ignore */ url) } = options;

  const folder = typeof dir === "string" ? dir : fileURLToPath(dir);
  const names = await readdir(folder).catch((error) => {
    throw invalid("dir", `Cannot read the folder of jobs. ${messageOf(error)}`);
  });
  const files = names.filter((name) => SCRIPT.test(name) && !NOT_A_JOB.test(name)).sort();

  const crons: Crons<Context> = {};
  // macOS may spell "é" with two characters, where Belfry's ids have one.
  for (const [id, namesakes] of Map.groupBy(files, (file) => parse(file).name.normalize())) {
    const [file = ""] = namesakes;
    crons[id] =
      namesakes.length > 1
        ? { loadError: `${namesakes.join(" and ")} have the same id. Rename or remove one.` }
        : await loadJob(id, file, () => importModule(pathToFileURL(join(folder, file)).href));
  }
  return crons;
}

async function loadJob(
  id: string,
  file: string,
  load: () => Promise<{ default?: unknown }>,
): Promise<CronJob | RejectedCron> {
  try {
    const { default: job } = await withinLoadTime(load);
    if (job === undefined) {
      return {
        loadError: `${file} has no default export. Export defineCron({ … }), or name it _${file} if it is no job.`,
      };
    }
    checkJob(job, id);
    return job as CronJob;
  } catch (error) {
    return { loadError: `${file}: ${messageOf(error)}` };
  }
}

/** A top-level await that never ends must not keep the other files from loading. */
async function withinLoadTime<Module>(load: () => Promise<Module>): Promise<Module> {
  const loaded = new AbortController();
  const tooLate = delay(LOAD_SECONDS * 1000, loaded.signal).then(() => {
    throw new Error(`It had not loaded after ${LOAD_SECONDS} s. Move slow work into the handler.`);
  });
  return Promise.race([tooLate, load()]).finally(() => loaded.abort());
}
