import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { join } from "node:path";
import { pollUntil } from "./measure.ts";

const BENCH = join(import.meta.dirname, "..");
const SERVERS = join(BENCH, "../.toolchain/bench");

export function installPeers(): void {
  if (!existsSync(join(BENCH, "node_modules"))) execFileSync("npm", ["ci"], { cwd: BENCH, stdio: ["ignore", 2, 2] });
  if (existsSync(SERVERS)) return;
  const create = ["create", "--yes", "--quiet", "--prefix", SERVERS, "--override-channels", "-c", "conda-forge"];
  execFileSync("micromamba", [...create, "redis-server", "temporalio-cli"], { stdio: ["ignore", 2, 2] });
}

/** Starts a peer's server on a free loopback port, and stops it when the stack is disposed. */
export async function startServer(
  stack: AsyncDisposableStack,
  program: string,
  argsFor: (port: number) => string[],
): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await probe[Symbol.asyncDispose]();

  const child = spawn(join(SERVERS, "bin", program), argsFor(port), { stdio: "ignore" });
  stack.defer(async () => void (child.kill("SIGKILL") && (await once(child, "exit"))));
  await pollUntil(() => isListening(port), 60_000);
  return port;
}

function isListening(port: number): Promise<boolean> {
  const socket = connect(port, "127.0.0.1");
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
