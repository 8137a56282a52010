// Belfry, with each call to an object made once and then answered from memory. What is left is the Worker's own work.
import { app } from "../../src/api/app.ts";
import { type Env, settingsOf } from "../../src/settings.ts";
import { peersOf } from "../../src/worker/peers.ts";

export * from "../../src/index.ts";

type Methods = Record<string, (...args: unknown[]) => unknown>;

const answers = new Map<string, unknown>();

function replaying(key: string, connect: () => Methods): Methods {
  const call = async (method: string, args: unknown[]): Promise<unknown> => {
    const question = `${key} ${method} ${JSON.stringify(args)}`;
    if (!answers.has(question)) answers.set(question, await connect()[method]?.(...args));
    // A copy, as RPC would make one.
    return structuredClone(answers.get(question));
  };
  return new Proxy(
    {},
    {
      get:
        (_, method: string) =>
        (...args: unknown[]) =>
          call(method, args),
    },
  );
}

export default {
  fetch(request: Request, env: Env, context: ExecutionContext): Response | Promise<Response> {
    const settings = settingsOf(env);
    const peers = Object.entries(peersOf(context, settings)).map(([kind, connect]) => [
      kind,
      (...name: unknown[]) => replaying(`${kind} ${JSON.stringify(name)}`, () => connect(...name)),
    ]);
    return app.fetch(request, { settings, peers: Object.fromEntries(peers), now: Date.now });
  },
};
