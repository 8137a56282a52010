import { getCACertificates } from "node:tls";

const ENTRY = `
import { env } from "cloudflare:workers";
export * from "./worker.js";
export { default } from "./worker.js";
globalThis.fetch = (input, init) => env.NETWORK.fetch(input, init);
`;

export interface LocalWorker {
  manifest: { mainModule: string; modules: Record<string, { type: "esm"; contents: string }> };
  env: { NETWORK: { type: "network"; allow: string[]; tlsOptions: { trustedCertificates: string[] } } };
}

/**
 * A bundle whose `fetch` goes straight to the network. Miniflare would pass each request through a Worker of its own,
 * which shares the thread, and nearly doubles the time that a crowd takes to leave.
 */
export function withDirectFetch(bundle: string): LocalWorker {
  const modules = {
    "entry.js": { type: "esm", contents: ENTRY },
    "worker.js": { type: "esm", contents: bundle },
  } as const;
  const tlsOptions = { trustedCertificates: getCACertificates() };
  // The third range is where some VPNs and proxies put their hosts.
  const allow = ["public", "private", "240.0.0.0/4"];
  return { manifest: { mainModule: "entry.js", modules }, env: { NETWORK: { type: "network", allow, tlsOptions } } };
}
