import type { SyncOptions } from "../../engine/options.ts";
import { syncJobs } from "../../engine/sync.ts";
import { EXIT } from "../exit.ts";
import type { Session } from "../session.ts";
import { withProgress } from "../terminal/output.ts";
import { sayDeclared } from "../terminal/subscription-view.ts";
import { createLoader } from "./loader.ts";

interface SyncFlags extends SyncOptions {
  agent: string;
  target: string;
  header?: Record<string, string>;
}

export async function sync(session: Session, dir: string | undefined, options: SyncFlags): Promise<void> {
  const { agent, target, header, dryRun, allowEmpty } = options;
  const { client } = session;
  const crons = await withProgress(() => "Loading the jobs", createLoader(dir).crons);
  const declared = await withProgress(
    () => `Syncing ${Object.keys(crons).length} jobs`,
    () => syncJobs(client, { agent, crons, url: target, headers: header }, { dryRun, allowEmpty }),
  );
  session.answer(declared, () => sayDeclared(declared, dryRun));
  if (declared.rejected.length > 0) process.exitCode = EXIT.failed;
}
