import type { DeclaredSubscription } from "../contract/api.ts";
import { checkDefinition } from "../contract/check-definition.ts";
import type { Definition, TargetInput } from "../contract/definition.ts";
import { parse } from "../contract/parse.ts";
import { entryFields } from "../contract/schemas/requests.ts";
import { unwrap } from "./errors.ts";

/** Stands in until the real target is known. An engine allows every setting that any target does. */
export const ANY_TARGET: TargetInput = { type: "engine", url: "https://app.invalid/" };

/**
 * Checks an entry with the server's own rules, and throws the error that the server would give.
 *
 * Whether a time has passed is left to the server: code that loaded yesterday must still load after its `at`.
 */
export function checkEntry(entry: DeclaredSubscription): Definition {
  const { id, channel, loadError, ...settings } = entry;
  unwrap(parse(entryFields, { id, channel, loadError }));
  return unwrap(checkDefinition({ ...settings, target: settings.target ?? ANY_TARGET }, 0));
}
