import type { Client } from "../../client/client.ts";
import { BelfryError, hasCode, invalid } from "../../client/errors.ts";
import type { Subscription, SubscriptionName } from "../../contract/subscription.ts";
import { type Form, suggestedId } from "./form.ts";
import { readForm } from "./read-form.ts";

/** Stores what the form says. A refusal, the form's own too, is a BelfryError that names its fields. */
export async function save(client: Client, form: Form, stored?: Subscription): Promise<Subscription> {
  const { definition, errors } = readForm(form, stored);
  const name = stored ?? { agent: form.agent.trim(), id: form.id.trim() || suggestedId(form) };
  if (!name.agent) errors.push({ field: "agent", message: 'Name the agent, such as "digest". It needs no creating.' });
  if (!name.id) errors.push({ field: "id", message: "Give an id, or a name to make one from." });
  if (errors.length > 0) throw new BelfryError("invalid_request", "The form is not complete.", { errors });

  // The API would replace it without a word.
  if (!stored && (await findSubscription(client, name))) {
    throw invalid("id", `The agent ${name.agent} already has a subscription "${name.id}". Choose another id.`);
  }
  return client.putSubscription(name, definition);
}

export async function findSubscription(client: Client, name: SubscriptionName): Promise<Subscription | undefined> {
  try {
    return await client.getSubscription(name);
  } catch (error) {
    if (hasCode(error, "not_found")) return undefined;
    throw error;
  }
}
