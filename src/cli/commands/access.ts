import { type Command, Option } from "commander";
import type { Key } from "../../contract/api.ts";
import { toSeconds } from "../arguments.ts";
import { Session } from "../session.ts";
import { addFlags, TARGET_FLAGS } from "../settings-flags.ts";
import { collect, say, warn } from "../terminal/output.ts";
import { headings, sayTable } from "../terminal/table.ts";
import { duration, localTime } from "../terminal/time.ts";

export function addAccessCommands(program: Command): void {
  const session = new Session(program);
  const keys = program.command("keys").description("list, create and revoke API keys");

  keys
    .command("list", { isDefault: true })
    .description("list the keys")
    .action(async () => session.answer(await collect("keys", session.client.keys()), sayKeys));

  const create = keys
    .command("create")
    .description("create a key, which is shown only once")
    .argument("<name>", "who or what will hold it")
    .addOption(new Option("--access <access>", "what it may do").choices(["read", "write"]).default("read"))
    .option("--agent <agent>", "the only agent that it can see")
    .option("--min-interval <duration>", "the shortest interval at which it may schedule or trigger", toSeconds);
  const binding = addFlags(create, { "The only target that the key may send runs to:": TARGET_FLAGS });
  create.action(async (name, { access, agent, minInterval }) => {
    const created = await session.client.createKey({
      name,
      access,
      agent,
      minIntervalSeconds: minInterval,
      ...binding,
    });
    session.answer(created, ({ id, key }) => {
      warn(`Created the ${access} key ${id}. Store it now: it cannot be shown again.`);
      say(key);
    });
  });

  keys
    .command("revoke")
    .alias("rm")
    .description("revoke a key")
    .argument("<id>", "its id, from `belfry keys`")
    .action(async (id) => {
      await session.client.deleteKey(id);
      session.answer({ id }, () => say(`Revoked ${id}.`));
    });

  program
    .command("secret")
    .description("print the secret that signs an agent's deliveries")
    .argument("<agent>", "the agent")
    .action(async (agent) => session.answer(await session.client.signingSecret(agent), ({ secret }) => say(secret)));
}

function sayKeys(keys: Key[]): void {
  if (keys.length === 0) return say("No keys yet. `belfry keys create --help` shows how to make one.");
  const rows = keys.map(({ id, name, access, agent, target, minIntervalSeconds, createdAt }) => [
    id,
    name,
    access,
    agent,
    target?.url,
    minIntervalSeconds && duration(minIntervalSeconds * 1000),
    localTime(createdAt),
  ]);
  sayTable([headings("id", "name", "access", "agent", "target", "min interval", "created"), ...rows]);
}
