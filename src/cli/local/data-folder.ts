import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../client/errors.ts";
import { UsageError } from "../exit.ts";
import { tryLock } from "./lock.ts";

export const DEFAULT_DATA_DIR = ".belfry";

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
    return JSON.parse(readFileSync(path, "utf8"));
  } catch (error) {
    throw new UsageError(`Cannot read ${path}: ${messageOf(error)}. Delete it to get new local secrets.`);
  }
}

export function newSettings(): LocalSettings {
  return { token: randomBytes(24).toString("hex"), signingKey: randomBytes(32).toString("hex") };
}

export function writeSettings(dataDir: string, settings: LocalSettings): void {
  writeFileSync(join(dataDir, "local.json"), `${JSON.stringify(settings, null, 2)}\n`, { mode: 0o600 });
}
