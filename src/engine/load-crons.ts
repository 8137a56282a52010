import { delay } from "../client/delay.ts";
import { invalid, messageOf } from "../client/errors.ts";
import { checkJob } from "./declaration.ts";
import { formatLine } from "./format.ts";
import type { CronJob, Crons, RejectedCron } from "./job.ts";

export interface LoadOptions {
  /** Loads one file, given its URL. By default `import()` does, with whatever loader the app runs under. */
  importModule?: (url: string) => Promise<{ default?: unknown }>;
}

const SCRIPT = /\.[cm]?[jt]sx?$/;
const LOAD_SECONDS = 30;
const NOT_A_JOB = /^[._]|\.(d|test|spec)\.\w+$/;
/** What tools add to the name of a file when they copy it. */
const COPY_SUFFIXES = [
  // File managers, editors and browsers
  /^(?: (?:- )?copy)*(?: \d+| ?\(\d+\))?$/i,
  /^ \((?:\w+ )?copy(?: \d+)?\)$/i,
  /^(?:\.\w+)?\.(?:bak|orig|old|copy)\d*$/i,
  // git mergetool. Its capitals tell it from a job such as db_backup_2027.
  /^_(?:BACKUP|BASE|LOCAL|REMOTE)_\d+$/,
  // Syncthing, Dropbox and Nextcloud
  /^\.sync-conflict-|^ \(.*conflicted copy/,
];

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
  const byId = Map.groupBy(files, (file) => parse(file).name.normalize());
  for (const [id, namesakes] of byId) {
    const [file = ""] = namesakes;
    const loadError = clashOf(id, byId);
    crons[id] = loadError
      ? { loadError }
      : await loadJob(id, file, () => importModule(pathToFileURL(join(folder, file)).href));
  }
  return crons;
}

/** Why the names in the folder forbid loading this job, if they do. */
function clashOf(id: string, byId: Map<string, string[]>): string | null {
  const files = byId.get(id) ?? [];
  if (files.length > 1) return `${files.join(" and ")} have the same id. Rename or remove one.`;
  for (const [other, [original]] of byId) {
    if (other !== id && id.startsWith(other) && COPY_SUFFIXES.some((suffix) => suffix.test(id.slice(other.length)))) {
      return `${files[0]} looks like a copy of ${original}, whose work it would repeat. Remove it, or give it a name of its own.`;
    }
  }
  return null;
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
    return { loadError: `${file}: ${formatLine([error instanceof Error ? error.message : error])}` };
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
