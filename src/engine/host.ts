import { createCall } from "../client/call.ts";
import { Client } from "../client/client.ts";
import { invalid } from "../client/errors.ts";
import type { Fetch } from "../client/exchange.ts";

/** Each is set by a host that freezes or ends a process once it has answered. */
const SERVERLESS_VARIABLES = ["AWS_LAMBDA_FUNCTION_NAME", "VERCEL", "K_SERVICE", "FUNCTIONS_WORKER_RUNTIME"];

function environmentVariable(name: string): string | undefined {
  return globalThis.process?.env?.[name];
}

export function hostStopsBackgroundWork(): boolean {
  return globalThis.navigator?.userAgent === "Cloudflare-Workers" || SERVERLESS_VARIABLES.some(environmentVariable);
}

/** Reads the environment at each call: an app that has the signing secret, and calls nothing, needs no token. */
export function clientFromEnvironment(fetch?: Fetch): Client {
  return new Client(async (name, input) => {
    const [url, token] = ["BELFRY_URL", "BELFRY_TOKEN"].map(environmentVariable);
    if (!url || !token) throw invalid("client", "Set BELFRY_URL and BELFRY_TOKEN, or give createEngine a client.");
    return createCall({ url, token, fetch })(name, input);
  });
}
