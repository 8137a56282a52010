import { basename, resolve } from "node:path";

export const DEFAULT_CRONS_DIR = "crons";

/** A folder's name, made fit for an agent, a package and a Worker. */
export function projectName(dir: string): string {
  const words = basename(resolve(dir))
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  return words?.join("-").slice(0, 40).replace(/-$/, "") ?? "app";
}
