import { LIMITS } from "../contract/limits.ts";

export type Fetch = (request: Request) => Promise<Response>;

/** Plain data, so that it can cross RPC. */
export interface SignedRequest {
  method: "GET" | "POST";
  url: string;
  /** Of two with one name, the later holds. */
  headers: [string, string][];
  body: string | undefined;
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

/** Sends a request. It never throws for what the network or the target does. */
export type Wire = (request: SignedRequest) => Promise<Exchange>;

/** The moments that a sender may wait for. */
export interface Cues {
  /** With false, the request is never sent. */
  send?: Promise<boolean>;
  /** Between the answer's head and its body. */
  read?: () => Promise<void>;
  hangUp?: Promise<void>;
}

export async function transmit(fetch: Fetch, signed: SignedRequest, cues: Cues = {}): Promise<Exchange> {
  const { method, url, body, timeoutMs } = signed;
  const headers = new Headers();
  for (const [name, value] of signed.headers) headers.set(name, value);
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  // A redirect that is followed would turn the POST into a GET, and take the signature and headers along.
  const request = new Request(url, { method, headers, body, redirect: "manual", signal: controller.signal });
  cues.hangUp?.then(abort);
  if (cues.send && !(await cues.send)) return { kind: "forbidden", error: "It was called off." };

  // Not AbortSignal.timeout(), whose timer cannot be cleared and would keep the caller awake and billed.
  const timer = setTimeout(abort, timeoutMs);
  try {
    const response = await fetch(request);
    await cues.read?.();
    const read = await readBounded(response, controller.signal);
    return { kind: "response", status: response.status, retryAfter: response.headers.get("retry-after"), ...read };
  } catch {
    const { host } = new URL(url);
    return controller.signal.aborted
      ? { kind: "timeout", error: `${host} did not answer in ${timeoutMs / 1000} s.` }
      : { kind: "unreachable", error: `The connection to ${host} failed or was lost.` };
  } finally {
    clearTimeout(timer);
  }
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
