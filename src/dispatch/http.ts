import { Webhook } from "standardwebhooks";
import { urlObjection } from "../contract/urls.ts";
import type { Settings } from "../settings.ts";
import { agentSecret } from "./credentials.ts";
import type { Exchange, SignedRequest, Wire } from "./wire.ts";

export interface HttpRequest extends Pick<SignedRequest, "method" | "url" | "timeoutMs"> {
  /** Sent as JSON. */
  body?: unknown;
  headers?: Record<string, string>;
}

/** Sends one request, signed and with the target's headers, if the URL rules allow it. */
export type Http = (request: HttpRequest) => Promise<Exchange>;

export interface Sender {
  agent: string;
  messageId: string;
  headers: Record<string, string>;
}

export function httpOf({ signingKeys, urlRules }: Settings, wire: Wire, sender: Sender): Http {
  return async ({ method, url, body: json, headers: extra, timeoutMs }) => {
    // Checked again here, since the rules may have changed after the URL was stored.
    const objection = urlObjection(url, urlRules);
    if (objection) return { kind: "forbidden", error: objection };
    if (signingKeys.length === 0) return { kind: "unreachable", error: "The secret BELFRY_SIGNING_KEY is not set." };

    const body = json === undefined ? undefined : JSON.stringify(json);
    const headers = Object.entries({
      "user-agent": "Belfry",
      ...sender.headers,
      ...extra,
      ...signatureHeaders(signingKeys, sender, body ?? ""),
      ...(body !== undefined && { "content-type": "application/json" }),
    });
    return wire({ method, url, headers, body, timeoutMs });
  };
}

function signatureHeaders(signingKeys: string[], { agent, messageId }: Sender, body: string): Record<string, string> {
  const now = new Date();
  const signatures = signingKeys.map((key) => new Webhook(agentSecret(key, agent)).sign(messageId, now, body));
  return {
    "idempotency-key": messageId,
    "webhook-id": messageId,
    "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
    "webhook-signature": signatures.join(" "),
  };
}
