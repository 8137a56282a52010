import { type Command, Option } from "commander";
import { toHeaders, toPort } from "../arguments.ts";
import { DEFAULT_DATA_DIR } from "../local/data-folder.ts";
import { Session } from "../session.ts";

const DIR_HELP = "the folder of jobs (default: crons)";

/** Each of these loads its code when it is run, which keeps the other commands quick to start. */
export function addProjectCommands(program: Command): void {
  const session = new Session(program);
  const agentOption = (help: string): Option => new Option("--agent <agent>", help).env("BELFRY_AGENT");

  program
    .command("init")
    .description("write a project with one job and a scheduler to deploy")
    .argument("[dir]", "where", ".")
    .action(async (dir) => (await import("../project/init.ts")).init(session, dir));

  program
    .command("dev")
    .description("run the scheduler on this machine, and the jobs as you edit them")
    .argument("[dir]", DIR_HELP)
    .option("--port <port>", "0 takes any free one", toPort, 8787)
    .option("--data <dir>", "where schedules, history and local secrets are kept", DEFAULT_DATA_DIR)
    .addOption(agentOption("the jobs' agent (default: the name of the folder that holds theirs)"))
    .option("--bare", "run the scheduler alone, with no jobs and no receiver")
    .action(async (dir, options) => (await import("../local/dev.ts")).dev({ dir, ...program.opts(), ...options }));

  program
    .command("sync")
    .description("make an agent's declared subscriptions match the jobs")
    .argument("[dir]", DIR_HELP)
    .addOption(agentOption("the agent that the app gives createEngine").makeOptionMandatory())
    .addOption(
      new Option("--target <url>", "where the app serves its engine").env("BELFRY_TARGET").makeOptionMandatory(),
    )
    .option("-H, --header <header>", '"Name: value", sent to the engine; can be repeated', toHeaders)
    .option("--dry-run", "say what would change, and change nothing")
    .option("--allow-empty", "sync even though the folder has no valid job")
    .action(async (dir, options) => (await import("../project/sync.ts")).sync(session, dir, options));

  program
    .command("resources")
    .description("list the jobs' schedules; needs no server or secret")
    .argument("[dir]", DIR_HELP)
    .action(async (dir) => (await import("../project/resources.ts")).resources(session, dir));
}
