import { randomBytes } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../client/errors.ts";
import { UsageError } from "../exit.ts";
import { tryLock } from "./lock.ts";

export const DEFAULT_DATA_DIR = ".belfry";
/** All that `belfry dev` writes. The databases hold secrets too. */
const OWN_FILES = ["/local.json", "/belfry.lock", "/do/belfry-*/", "/cache/miniflare-*/"];

/** What `belfry dev` remembers between runs, beside the objects' databases. */
export interface LocalSettings {
  token: string;
  signingKey: string;
  /** Where the scheduler listens. It is cleared when that stops. */
  url?: string;
  /** Kept, because stored subscriptions point at it. */
  receiverPort?: number;
}

/** Two schedulers on one set of data would each send every tick. Gives the function that frees the folder. */
export function claimFolder(dataDir: string): () => void {
  const isNew = mkdirSync(dataDir, { recursive: true }) !== undefined;
  if (isNew) writeFileSync(join(dataDir, ".gitignore"), "*\n");
  const unlock = tryLock(join(dataDir, "belfry.lock"));
  if (!unlock) throw new UsageError(`A scheduler is already running on ${dataDir}. Stop it, or choose another --data.`);
  return unlock;
}

export function readSettings(dataDir: string): LocalSettings | null {
  const path = join(dataDir, "local.json");
  if (!existsSync(path)) return null;
  try {
    const settings = JSON.parse(readFileSync(path, "utf8"));
    // It may be a file of the user's, which must not be written over.
    if (!settings?.token || !settings.signingKey) throw new Error("it does not hold Belfry's secrets");
    return settings;
  } catch (error) {
    throw new UsageError(
      `Cannot read ${path}: ${messageOf(error)}. Choose another --data, or delete it to get new local secrets.`,
    );
  }
}

export function newSettings(): LocalSettings {
  return { token: randomBytes(24).toString("hex"), signingKey: randomBytes(32).toString("hex") };
}

export function writeSettings(dataDir: string, settings: LocalSettings): void {
  ignoreOwnFiles(dataDir);
  writeFileSync(join(dataDir, "local.json"), `${JSON.stringify(settings, null, 2)}\n`, { mode: 0o600 });
}

/** A folder that was there before may hold the user's files and rules, so these are added by name. */
function ignoreOwnFiles(dataDir: string): void {
  const path = join(dataDir, ".gitignore");
  const rules = (existsSync(path) ? readFileSync(path, "utf8") : "").split(/\r?\n/);
  const missing = rules.includes("*") ? [] : OWN_FILES.filter((rule) => !rules.includes(rule));
  if (missing.length > 0) appendFileSync(path, `${rules.at(-1) ? "\n" : ""}${missing.join("\n")}\n`);
}
