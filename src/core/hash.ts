import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";

export function digestOf(...parts: unknown[]): string {
  return bytesToHex(sha256(utf8ToBytes(JSON.stringify(parts)))).slice(0, 20);
}

/** A number in [0, 1) that looks random but follows from its inputs, so that a decision can be repeated. */
export function fractionOf(...parts: unknown[]): number {
  return Number.parseInt(digestOf(...parts).slice(0, 8), 16) / 2 ** 32;
}
