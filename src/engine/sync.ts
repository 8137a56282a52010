import type { Client } from "../client/client.ts";
import { BelfryError } from "../client/errors.ts";
import type { Declared } from "../contract/api.ts";
import { declarationOf } from "./declaration.ts";
import { isRejected } from "./job.ts";
import type { EngineOptions, SyncOptions } from "./options.ts";

type Jobs<Context> = Pick<EngineOptions<Context>, "agent" | "crons" | "headers"> & { url: string };

/** No valid job most often means the wrong folder, and a removal takes history and pauses with it. */
export async function syncJobs<Context>(
  client: Client,
  { agent, crons, url, headers }: Jobs<Context>,
  { dryRun, allowEmpty }: SyncOptions,
): Promise<Declared> {
  const declaration = declarationOf(crons, url, headers);
  if (!allowEmpty && Object.values(crons).every(isRejected)) {
    const { removed, rejected } = await client.declare(agent, declaration, { dryRun: true });
    if (removed.length > 0) {
      const lines = [
        `No valid job was loaded, and a sync would remove ${removed.length} of ${agent}'s subscriptions.`,
        "Nothing was changed. Check the folder. If this is meant, use --allow-empty, or sync({ allowEmpty: true }).",
        ...rejected.map(({ reason }) => reason),
      ];
      throw new BelfryError("invalid_request", lines.join("\n"));
    }
  }
  return client.declare(agent, declaration, { dryRun });
}
