import { Command, CommanderError } from "commander";
import { BelfryError } from "../client/errors.ts";
import { addAccessCommands } from "./commands/access.ts";
import { addDeploymentCommands } from "./commands/deployment.ts";
import { addProjectCommands } from "./commands/project.ts";
import { addRunCommands } from "./commands/runs.ts";
import { addSubscriptionCommands } from "./commands/subscriptions.ts";
import { EXIT, exitCodeOf, UsageError } from "./exit.ts";
import { manifest } from "./installation.ts";
import { inFlagTerms } from "./settings-flags.ts";
import { warn } from "./terminal/output.ts";

export async function main(argv: string[]): Promise<void> {
  // `belfry list | head` closes the pipe early.
  process.stdout.on("error", (error: NodeJS.ErrnoException) =>
    process.exit(error.code === "EPIPE" ? EXIT.ok : EXIT.failed),
  );
  const program = createProgram();
  let command = program;
  program.hook("preAction", (_program, chosen) => {
    command = chosen;
  });
  try {
    await program.parseAsync(argv);
  } catch (error) {
    process.exitCode = report(error, command);
  }
  // A job's file may have left a timer or a connection open.
  process.stdout.write("", () => process.stderr.write("", () => process.exit()));
}

function createProgram(): Command {
  const program = new Command("belfry")
    .description("A scheduler for AI agents and webhooks.")
    .version(manifest.version)
    .option("--url <url>", "the deployment's address (env: BELFRY_URL)")
    .option("--token <token>", "the admin token or an API key (env: BELFRY_TOKEN)")
    .option("--json", "print JSON")
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("Add --help for the usage. A subscription is written agent/id, and an expression needs quotes.")
    .addHelpText("after", "\nWithout an address, commands go to the `belfry dev` that runs in this folder.")
    .exitOverride();
  addProjectCommands(program.commandsGroup("Cron jobs as code:"));
  addSubscriptionCommands(program.commandsGroup("Subscriptions:"));
  addRunCommands(program.commandsGroup("Runs:"));
  addDeploymentCommands(program.commandsGroup("The deployment:"));
  addAccessCommands(program);
  return program;
}

function report(error: unknown, command: Command): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  if (error instanceof BelfryError && error.errors.length > 0) {
    for (const { field, message } of error.errors.map((each) => inFlagTerms(each, command))) {
      warn(`error: ${field && `${field}: `}${message}`);
    }
  } else if (error instanceof BelfryError || error instanceof UsageError || isSystemError(error)) {
    warn(`error: ${error.message}`);
  } else {
    console.error(error);
  }
  return exitCodeOf(error);
}

/** A missing file or a folder that cannot be written, say. */
function isSystemError(error: unknown): error is Error {
  return error instanceof Error && "syscall" in error;
}
