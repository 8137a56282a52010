import { createContext, type VNode } from "preact";
import { useContext } from "preact/hooks";
import { Field } from "../ui/field.tsx";
import { FIELDS, type Form } from "./form.ts";
import type { FieldSpec } from "./policies.ts";

export interface Editing {
  form: Form;
  /** By the name of the field that shows them. */
  errors: Record<string, string>;
  change(change: Partial<Form>): void;
}

export const EditingContext = createContext<Editing>(null as never);

export function useEditing(): Editing {
  return useContext(EditingContext);
}

/** A field of the form, with the control that suits its kind. */
export function FormField({ name, label, hint, placeholder, choices }: FieldSpec): VNode {
  const { form, errors, change } = useEditing();
  const kind = FIELDS[name];
  const bound = {
    value: form[name],
    onInput: (event: { currentTarget: { value: string } }) => change({ [name]: event.currentTarget.value }),
  };
  const isProse = name === "name" || name === "description";
  const typed = { ...bound, placeholder, autocomplete: "off", ...(!isProse && VERBATIM) };
  return (
    <Field label={label} hint={hint} error={errors[name]}>
      {(control) => {
        if (choices) {
          return (
            <select {...control} {...bound}>
              {Object.entries(choices).map(([value, choice]) => (
                <option key={value} value={value}>
                  {choice.label}
                </option>
              ))}
            </select>
          );
        }
        if (kind === "time") return <input {...control} {...bound} type="datetime-local" />;
        if (kind === "json" || kind === "lines") return <textarea {...control} {...typed} class="mono" rows={4} />;
        if (name === "description") return <textarea {...control} {...typed} rows={2} />;
        return <input {...control} {...typed} inputMode={kind === "number" ? "decimal" : undefined} />;
      }}
    </Field>
  );
}

/** Keeps a phone's keyboard from correcting what is not prose. */
export const VERBATIM = { spellcheck: false, autocapitalize: "off", autocomplete: "off" } as const;
