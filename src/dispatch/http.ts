import { Webhook } from "standardwebhooks";
import { LIMITS } from "../contract/limits.ts";
import { urlObjection } from "../contract/urls.ts";
import type { Settings } from "../settings.ts";
import { agentSecret } from "./credentials.ts";

export type Fetch = (request: Request) => Promise<Response>;

export interface HttpRequest {
  method: "GET" | "POST";
  url: string;
  /** Sent as JSON. */
  body?: unknown;
  headers?: Record<string, string>;
  /** For the whole exchange, the body included. */
  timeoutMs: number;
}

export interface HttpResponse {
  kind: "response";
  status: number;
  text: string;
  /** `text` is only the start of the body, which was too large, too slow or broken off. */
  cut: "size" | "timeout" | "connection" | null;
  retryAfter: string | null;
}

/** How a request ended. After `unreachable` it is not known whether the request arrived. */
export type Exchange = HttpResponse | { kind: "timeout" | "unreachable" | "forbidden"; error: string };

/** Sends one signed request with the target's headers. It never throws for what the network or the target does. */
export type Http = (request: HttpRequest) => Promise<Exchange>;

export interface Sender {
  agent: string;
  messageId: string;
  headers: Record<string, string>;
  /** Awaited between signing and sending. With false, the request is not sent. */
  whenReady?(): Promise<boolean>;
  /** Resolves when the answer is no longer wanted. */
  whenUnwanted?(): Promise<unknown>;
}

/** Most answers have come by then, and never pay for the call that asks about hanging up. */
const SLOW_MS = 1000;

export function httpOf({ signingKeys, urlRules }: Settings, fetch: Fetch, sender: Sender): Http {
  return async ({ method, url, body, headers: extra, timeoutMs }) => {
    // Checked again here, since the rules may have changed after the URL was stored.
    const objection = urlObjection(url, urlRules);
    if (objection) return { kind: "forbidden", error: objection };
    if (signingKeys.length === 0) return { kind: "unreachable", error: "The secret BELFRY_SIGNING_KEY is not set." };

    const text = body === undefined ? undefined : JSON.stringify(body);
    const headers = new Headers({ "user-agent": "Belfry" });
    const signature = signatureHeaders(signingKeys, sender, text ?? "");
    for (const [name, value] of Object.entries({ ...sender.headers, ...extra, ...signature })) headers.set(name, value);
    if (text !== undefined) headers.set("content-type", "application/json");
    const controller = new AbortController();
    // A redirect that is followed would turn the POST into a GET, and take the signature and headers along.
    const request = new Request(url, { method, headers, body: text, redirect: "manual", signal: controller.signal });
    if (sender.whenReady && !(await sender.whenReady())) return { kind: "forbidden", error: "It was called off." };

    // Not AbortSignal.timeout(), whose timer cannot be cleared and would keep the caller awake and billed.
    const abort = (): void => controller.abort();
    const timer = setTimeout(abort, timeoutMs);
    const slowTimer = setTimeout(() => sender.whenUnwanted?.().then(abort, () => {}), SLOW_MS);
    try {
      const response = await fetch(request);
      const { status } = response;
      const read = await readBounded(response, controller.signal);
      return { kind: "response", status, retryAfter: response.headers.get("retry-after"), ...read };
    } catch {
      const { host } = new URL(url);
      if (controller.signal.aborted)
        return { kind: "timeout", error: `${host} did not answer in ${timeoutMs / 1000} s.` };
      return { kind: "unreachable", error: `The connection to ${host} failed or was lost.` };
    } finally {
      clearTimeout(timer);
      clearTimeout(slowTimer);
    }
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

/** Reads to the end where it can: a target that streams as it works may stop working if the connection closes. */
async function readBounded({ body }: Response, signal: AbortSignal): Promise<Pick<HttpResponse, "text" | "cut">> {
  const decoder = new TextDecoder();
  let text = "";
  let bytes = 0;
  try {
    for await (const chunk of body ?? []) {
      bytes += chunk.length;
      if (bytes > LIMITS.requestBytes) return { text, cut: "size" };
      text += decoder.decode(chunk, { stream: true });
    }
    return { text, cut: null };
  } catch {
    return { text, cut: signal.aborted ? "timeout" : "connection" };
  }
}
