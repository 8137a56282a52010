import { shorten } from "../contract/json.ts";

/** What is wrong with a text that a user wrote, and how to fix it. `checkTiming` turns it into a refusal. */
export class Mistake extends Error {}

/** A user's text as it appears in a message: short, and with control characters escaped. */
export function quote(text: string): string {
  return JSON.stringify(shorten(text, 60));
}
