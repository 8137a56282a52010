import type { DeclaredSubscription } from "../contract/api.ts";
import { type DefinitionInput, defaultId } from "../contract/definition.ts";
import { checkEntry } from "./check-entry.ts";

/** Every setting of a subscription but its schedule. The target may be left to the declaration's `defaults`. */
export interface CronOptions extends Omit<DefinitionInput, "cron" | "everySeconds" | "at"> {
  /** Unique in its agent. `cron:<expression>` by default. */
  id?: string;
}

export interface CronChannel {
  readonly name: string;
  /** Makes an entry for `declare`. Throws a `BelfryError` at once if Belfry would refuse it. */
  on(expression: string, options?: CronOptions): DeclaredSubscription;
}

/**
 * Makes subscriptions that only the deployment with this `CHANNEL` takes up.
 *
 * @example
 * const eu = cronChannel({ name: "cron-eu" });
 * const subscriptions = [cron.on("0 8 * * *"), eu.on("0 8 * * *", { timezone: "Europe/Berlin" })];
 */
export function cronChannel({ name = "cron" }: { name?: string } = {}): CronChannel {
  return {
    name,
    on(expression, options = {}) {
      const entry = { ...options, cron: expression, channel: name };
      checkEntry(entry);
      return { ...entry, id: options.id ?? defaultId(expression) };
    },
  };
}

/**
 * The default channel.
 *
 * @example
 * await belfry.declare("sweep", { defaults: { target: { url } }, subscriptions: [cron.on("0,30 * * * *")] });
 */
export const cron: CronChannel = /* @__PURE__ */ cronChannel();
