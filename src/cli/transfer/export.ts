import { chmodSync, statSync, writeFileSync } from "node:fs";
import { LIMITS } from "../../contract/limits.ts";
import { UsageError } from "../exit.ts";
import type { Session } from "../session.ts";
import { collect, sayJson, warn } from "../terminal/output.ts";
import { fileOf } from "./file.ts";

interface ExportOptions {
  agent?: string;
  output?: string;
  secrets?: boolean;
}

/** Writes nothing if a subscription cannot be read: a backup with a gap would pass for a whole one. */
export async function exportDefinitions({ client }: Session, { agent, output, secrets }: ExportOptions): Promise<void> {
  if (agent !== undefined) await client.getAgent(agent);
  const subscriptions = await collect(
    "subscriptions",
    client.subscriptions({ agent, secrets, limit: LIMITS.pageSize }),
  );
  if (subscriptions.some(({ redacted }) => redacted)) {
    throw new UsageError("A read key sees only the origins of URLs. Export with a write key or the admin token.");
  }

  const file = fileOf(subscriptions);
  if (output === undefined) sayJson(file);
  else {
    // The mode below holds only for a new file. A device, such as /dev/stdout, is not ours to change.
    if (secrets && statSync(output, { throwIfNoEntry: false })?.isFile()) chmodSync(output, 0o600);
    writeFileSync(output, `${JSON.stringify(file, null, 2)}\n`, { mode: 0o600 });
    warn(`Wrote ${subscriptions.length} subscriptions to ${output}.`);
  }
  if (!secrets && subscriptions.some(({ target }) => Object.keys(target.headers).length > 0)) {
    warn("Header values were left out. This deployment keeps its own, but for another one add --secrets.");
  }
}
