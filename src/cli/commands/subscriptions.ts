import { type Command, Option } from "commander";
import { hasCode } from "../../client/errors.ts";
import type { SubscriptionQuery } from "../../contract/api.ts";
import { type DefinitionInput, defaultId } from "../../contract/definition.ts";
import { LIMITS } from "../../contract/limits.ts";
import { HEALTHS, SUBSCRIPTION_STATES, type SubscriptionName } from "../../contract/subscription.ts";
import { toAddress, toCount, toList } from "../arguments.ts";
import { UsageError } from "../exit.ts";
import { type Address, Session } from "../session.ts";
import { addFlags, DEFINITION_FLAGS, setField, TIMING_FLAGS } from "../settings-flags.ts";
import { collect, say, warn, withProgress } from "../terminal/output.ts";
import { runHeadings, runRow, sayRun } from "../terminal/run-view.ts";
import {
  nameOf,
  sayState,
  saySubscription,
  saySubscriptions,
  warnOfBroken,
  warnOfRejected,
} from "../terminal/subscription-view.ts";
import { sayTable } from "../terminal/table.ts";

export function addSubscriptionCommands(program: Command): void {
  const session = new Session(program);

  const addCommand = program
    .command("add")
    .description("register a subscription")
    .argument("<agent/id>", "with an agent alone, the id is cron:<expression>", toAddress)
    .option("--replace", "replace the subscription if it exists")
    .addHelpText(
      "after",
      '\nExample:\n  belfry add digest/morning --cron "0 8 * * 1-5" -z Europe/Paris --target https://example.com/hook',
    );
  const definition = addFlags(addCommand, DEFINITION_FLAGS);
  addCommand.action((address, { replace }) => add(session, address, definition, replace));

  const editCommand = program
    .command("edit")
    .description("change some of a subscription's settings")
    .argument("<agent/id>", "the subscription", toAddress)
    .option("--unset <field>", "restore a field's default, such as budget or endAt; can be repeated", toList);
  const patch = addFlags(editCommand, DEFINITION_FLAGS);
  editCommand.action((address, { unset }) => edit(session, address, patch, unset));

  program
    .command("list")
    .alias("ls")
    .description("list subscriptions")
    .argument("[agent]", "only this agent's")
    .addOption(new Option("--state <state>", "only those in this state").choices(SUBSCRIPTION_STATES))
    .addOption(new Option("--health <health>", "only those in this health").choices(HEALTHS))
    .option("-q, --search <text>", "text in the agent, id, name, description, objective or expression")
    .option("-n, --limit <count>", "stop after this many", toCount)
    .action((agent, { state, health, search, limit }) => list(session, { agent, state, health, q: search }, limit));

  program
    .command("show")
    .description("show a subscription, or one of its runs")
    .argument("<agent/id>", "the subscription", toAddress)
    .argument("[run]", "a run's id, for its attempts, log and result")
    .action(async (address, run) => {
      const { agent, id } = await session.subscriptionAt(address);
      if (run) session.answer(await session.client.getRun({ agent, subscription: id, id: run }), sayRun);
      else await show(session, { agent, id });
    });

  for (const [verb, description] of [
    ["pause", "stop the ticks, across deploys, until resume or reset"],
    ["resume", "start the ticks, whatever `enabled` says"],
  ] as const) {
    program
      .command(verb)
      .description(description)
      .argument("<agent/id>", "the subscription, or an agent for all of its own", toAddress)
      .option("--reason <text>", "why")
      .action(async ({ agent, id }: Address, { reason }) => {
        const { client } = session;
        if (id === undefined)
          await changeAgent(session, agent, `${verb}d`, () => client[`${verb}Agent`](agent, { reason }));
        else session.answer(await client[verb]({ agent, id }, { reason }), sayState);
      });
  }

  program
    .command("reset")
    .description("forget a pause or resume, and follow `enabled` again")
    .argument("<agent/id>", "the subscription", toAddress)
    .action(async (address) =>
      session.answer(await session.client.reset(await session.subscriptionAt(address)), sayState),
    );

  program
    .command("rm")
    .description("delete a subscription and its history")
    .argument("<agent/id>", "the subscription, or with --all an agent", toAddress)
    .option("--all", "delete all of the agent's subscriptions")
    .action((address, { all }) => remove(session, address, all));

  const nextCommand = program
    .command("next")
    .description("put a schedule into words and list its next ticks; needs no server")
    .argument("[expression]", 'such as "0 8 * * 1-5", in quotes')
    .option("-n, --count <count>", "how many ticks (default: 5)", toCount)
    .option("--after <time>", "list the ticks after this time (default: now)");
  const timing = addFlags(nextCommand, { "Schedule:": TIMING_FLAGS });
  nextCommand.action(async (cron, { count, after }) => {
    const { next } = await import("../next.ts");
    next(session, { ...timing, cron, count, after });
  });
}

async function add(
  session: Session,
  { agent, id }: Address,
  definition: DefinitionInput,
  replace = false,
): Promise<void> {
  const { client } = session;
  if (!definition.target?.url && (await client.overview()).caller.target === null) {
    throw new UsageError("Say where to send the runs: --target <url>.");
  }
  const chosenId = id ?? (definition.cron ? defaultId(definition.cron) : undefined);
  if (chosenId === undefined) throw new UsageError(`Give --cron, or name the subscription: ${agent}/<id>.`);
  const name = { agent, id: chosenId };
  if (!replace && (await client.getSubscription(name).catch(unlessNotFound))) {
    throw new UsageError(`${nameOf(name)} exists. Change it with \`belfry edit\`, or add --replace.`);
  }
  session.answer(await client.putSubscription(name, definition), saySubscription);
}

function unlessNotFound(error: unknown): null {
  if (!hasCode(error, "not_found")) throw error;
  return null;
}

async function edit(
  session: Session,
  address: Address,
  patch: Record<string, unknown>,
  unset: string[] = [],
): Promise<void> {
  for (const field of unset) setField(patch, field, null);
  if (Object.keys(patch).length === 0)
    throw new UsageError("Say what to change. `belfry edit --help` lists the settings.");
  const name = await session.subscriptionAt(address);
  const edited = await session.client.patchSubscription(name, patch);
  session.answer(edited, saySubscription);
  if (edited.source === "declared")
    warn("This subscription is declared in code, so the next sync will undo the change.");
}

async function list(session: Session, query: SubscriptionQuery, most = Infinity): Promise<void> {
  const { client } = session;
  const all = client.subscriptions({ ...query, limit: Math.min(most, LIMITS.pageSize) }, { onBroken: warnOfBroken });
  const [subscriptions, totals] = await Promise.all([
    collect("subscriptions", all, most),
    query.agent === undefined ? client.overview() : client.getAgent(query.agent).catch(unlessNotFound),
  ]);
  const isFiltered = Object.values(query).some(Boolean);
  session.answer(subscriptions, () => {
    if (subscriptions.length > 0) saySubscriptions(subscriptions.toSorted((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1)));
    else
      say(isFiltered ? "No subscription matches." : "No subscriptions yet. `belfry add --help` shows how to add one.");
  });
  warnOfRejected(totals?.rejected ?? []);
}

async function remove(session: Session, { agent, id }: Address, all = false): Promise<void> {
  if (id !== undefined) {
    await session.client.deleteSubscription({ agent, id });
    return session.answer({ agent, ids: [id] }, () => say(`Deleted ${nameOf({ agent, id })}.`));
  }
  if (!all) throw new UsageError(`Name a subscription, as ${agent}/<id>, or add --all to delete all of this agent's.`);
  await changeAgent(session, agent, "deleted", () => session.client.deleteAgent(agent));
}

async function changeAgent(
  session: Session,
  agent: string,
  done: string,
  change: () => Promise<string[]>,
): Promise<void> {
  // A misspelt name must not pass for an agent that is now paused.
  const { subscriptions } = await session.client.getAgent(agent);
  const ids = await withProgress(() => `Working through ${subscriptions} subscriptions`, change);
  const left = done === "resumed" && subscriptions > ids.length ? subscriptions - ids.length : 0;
  const hint = left > 0 ? ` ${left} left paused or switched off: resume those by id.` : "";
  session.answer({ agent, ids }, () => say(`${agent}: ${ids.length} ${done}.${hint}`));
}

async function show(session: Session, name: SubscriptionName): Promise<void> {
  const subscription = await session.read(name);
  session.answer(subscription, saySubscription);
  if (session.wantsJson || subscription.activeRuns === 0) return;
  say("\nActive runs:");
  sayTable([runHeadings(), ...(await session.activeRuns(name)).map(runRow)]);
}
