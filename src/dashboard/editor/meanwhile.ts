import { sameJson } from "../../contract/json.ts";
import type { Subscription } from "../../contract/subscription.ts";
import { type Form, formOf } from "./form.ts";

/** Why a save has to wait for a second look, and the form to look at. */
export interface Interruption {
  form: Form;
  message: string;
}

/** A save replaces the whole definition, so it would undo whatever has happened since the form was `opened`. */
export function changeMeanwhile(form: Form, opened: Subscription, latest?: Subscription): Interruption | null {
  if (!latest) {
    return { form, message: "Not saved: someone deleted this subscription meanwhile. You can create it again." };
  }
  const [before, after] = [formOf(opened), formOf(latest)];
  const differs = (one: Form, field: keyof Form): boolean => !sameJson(one[field], before[field]);
  const changed = (Object.keys(after) as (keyof Form)[]).filter((field) => differs(after, field));
  if (changed.length === 0) return null;

  const adopted = changed.filter((field) => !differs(form, field)).map((field) => [field, after[field]]);
  return {
    form: { ...form, ...Object.fromEntries(adopted) },
    message:
      "Not saved: someone changed this subscription meanwhile. " +
      "The fields that you left alone now show their changes. Check them, and save again.",
  };
}
