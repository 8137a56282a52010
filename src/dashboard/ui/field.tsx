import type { ComponentChildren, VNode } from "preact";
import { useId } from "preact/hooks";

/** What ties a control to its label, hint and error. */
export interface Control {
  id: string;
  "aria-invalid": boolean;
  "aria-describedby": string;
}

export interface FieldProps {
  label: string;
  hint?: ComponentChildren;
  error?: string;
  children(control: Control): VNode;
}

export function Field({ label, hint, error, children }: FieldProps): VNode {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children({ id, "aria-invalid": Boolean(error), "aria-describedby": `${id}-note` })}
      <p id={`${id}-note`} class={error ? "field-error" : "field-hint"} aria-live={error ? "polite" : undefined}>
        {error || hint}
      </p>
    </div>
  );
}
