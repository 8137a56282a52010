import { declarationOf } from "../../engine/declaration.ts";
import { EXIT, UsageError } from "../exit.ts";
import type { Session } from "../session.ts";
import { withProgress } from "../terminal/output.ts";
import { sayDeclared } from "../terminal/subscription-view.ts";
import { createLoader } from "./loader.ts";

interface SyncOptions {
  agent: string;
  target: string;
  header?: Record<string, string>;
  dryRun?: boolean;
  allowEmpty?: boolean;
}

export async function sync(session: Session, dir: string | undefined, options: SyncOptions): Promise<void> {
  const { agent, target, header, dryRun, allowEmpty } = options;
  const { client } = session;
  const crons = await withProgress(() => "Loading the jobs", createLoader(dir).crons);
  const count = Object.keys(crons).length;
  if (count === 0 && !allowEmpty) {
    throw new UsageError(`The folder has no jobs. To remove all that ${agent} has declared, add --allow-empty.`);
  }
  const declared = await withProgress(
    () => `Syncing ${count} jobs`,
    () => client.declare(agent, declarationOf(crons, target, header), { dryRun }),
  );
  session.answer(declared, () => sayDeclared(declared, dryRun));
  if (declared.rejected.length > 0) process.exitCode = EXIT.failed;
}
