import type { Command } from "commander";
import type { Agent } from "../../contract/api.ts";
import { Session } from "../session.ts";
import { collect, say } from "../terminal/output.ts";
import { warnOfRejected } from "../terminal/subscription-view.ts";
import { headings, sayFields, sayTable } from "../terminal/table.ts";

export function addDeploymentCommands(program: Command): void {
  const session = new Session(program);

  program
    .command("status")
    .description("show the channel, what the token may do, and the totals")
    .action(async () => {
      session.answer(
        await session.client.overview(),
        ({ channel, caller, subscriptions, paused, failing, rejected }) => {
          sayFields({
            Channel: channel,
            Token: `${caller.name}, with ${caller.access} access${caller.agent ? ` to ${caller.agent}` : ""}`,
            Subscriptions: subscriptions,
            Paused: paused,
            Failing: failing,
          });
          warnOfRejected(rejected);
        },
      );
    });

  program
    .command("agents")
    .description("list agents, with their totals")
    .action(async () => session.answer(await collect("agents", session.client.agents()), sayAgents));

  program
    .command("export")
    .description("write the definitions and pauses as JSON")
    .argument("[agent]", "only this agent's")
    .option("-o, --output <file>", "write to a file, not to standard output")
    .option("--secrets", "include header values, which another deployment needs; takes the admin token")
    .action(async (agent, options) => {
      const { exportDefinitions } = await import("../transfer/export.ts");
      await exportDefinitions(session, { agent, ...options });
    });

  program
    .command("apply")
    .description("create and update subscriptions from a file that export wrote")
    .argument("<file>", "the file, or - for standard input")
    .option("--dry-run", "say what would change, and change nothing")
    .option("--prune", "delete the other subscriptions of the agents in the file")
    .action(async (file, options) => {
      const { apply } = await import("../transfer/apply.ts");
      await apply(session, file, options);
    });
}

function sayAgents(agents: Agent[]): void {
  if (agents.length === 0) return say("No agents yet. An agent comes into being with its first subscription.");
  const rows = agents.map((each) => [each.agent, each.subscriptions, each.paused, each.failing, each.rejected.length]);
  sayTable([headings("agent", "subscriptions", "paused", "failing", "rejected"), ...rows]);
}
