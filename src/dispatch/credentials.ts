import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";

export interface RunName {
  agent: string;
  subscription: string;
  runId: string;
}

function derive(signingKey: string, ...purpose: unknown[]): Uint8Array {
  return hmac(sha256, utf8ToBytes(signingKey), utf8ToBytes(JSON.stringify(purpose)));
}

/** Derived, so that nothing is stored, and no agent's secret tells anything of another's. */
export function agentSecret(signingKey: string, agent: string): string {
  return `whsec_${btoa(String.fromCharCode(...derive(signingKey, "agent", agent)))}`;
}

export function runToken(signingKey: string, { agent, subscription, runId }: RunName, bornAt: number): string {
  return `brt_${bornAt.toString(36)}_${bytesToHex(derive(signingKey, "run", agent, subscription, runId, bornAt))}`;
}

/** The `bornAt` that the token names, if it is this run's. */
export function readRunToken(signingKeys: string[], run: RunName, token: string): number | null {
  const bornAt = Number.parseInt(token.split("_")[1] ?? "", 36);
  return signingKeys.some((key) => isSameToken(token, runToken(key, run, bornAt))) ? bornAt : null;
}

export function hashOfToken(token: string): string {
  return bytesToHex(sha256(utf8ToBytes(token)));
}

/** Compares hashes, so that the time taken tells nothing of the token. */
export function isSameToken(given: string, expected: string): boolean {
  return hashOfToken(given) === hashOfToken(expected);
}
