import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { DefinitionInput } from "../../contract/definition.ts";
import { Icon } from "../ui/icon.tsx";
import { Card } from "../ui/layout.tsx";
import { FormField, useEditing } from "./fields.tsx";
import { POLICIES, type Policy } from "./policies.ts";

export function PolicyFolds({ definition }: { definition: DefinitionInput }): VNode {
  return (
    <Card title="Policies" aside={<span class="muted small">The defaults suit most schedules</span>}>
      {POLICIES.map((policy) => (
        <Fold key={policy.title} policy={policy} definition={definition} />
      ))}
    </Card>
  );
}

/** Opens by itself when one of its fields has an error. */
function Fold({ policy, definition }: { policy: Policy; definition: DefinitionInput }): VNode {
  const { errors } = useEditing();
  const fold = useRef<HTMLDetailsElement>(null);
  const hasError = policy.fields.some(({ name }) => errors[name]);
  useLayoutEffect(() => {
    if (hasError && fold.current) fold.current.open = true;
  });
  return (
    <details ref={fold} class="fold">
      <summary>
        <strong>{policy.title}</strong>
        <span class="muted">{policy.consequence(definition)}</span>
        <Icon name="right" />
      </summary>
      <div class="field-grid">
        {policy.fields.map((field) => (
          <FormField key={field.name} {...field} />
        ))}
      </div>
    </details>
  );
}
