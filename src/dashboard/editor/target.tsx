import type { VNode } from "preact";
import { REDACTED, TARGET_TYPES, type TargetType } from "../../contract/definition.ts";
import { useSession } from "../shell/session.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/layout.tsx";
import { Segmented } from "../ui/segmented.tsx";
import { TARGETS } from "../words/policies.ts";
import { FormField, useEditing, VERBATIM } from "./fields.tsx";
import { withTargetType } from "./read-form.ts";

export function TargetCard(): VNode {
  const { form, change } = useEditing();
  const isBound = useSession().overview.caller.target !== null;
  const type = form["target.type"] as TargetType;
  return (
    <Card title="Target">
      <div class="padded stack">
        <fieldset class="stack" disabled={isBound} aria-label="Where runs are sent">
          <Segmented
            label="Type of target"
            value={type}
            options={TARGET_TYPES.map((option) => [option, TARGETS[option].label])}
            onChange={(chosen) => change(withTargetType(form, chosen))}
          />
          <FormField
            name="target.url"
            label="URL"
            placeholder="https://example.com/hook"
            hint={isBound ? "Your key may send runs to this target alone." : TARGETS[type].consequence}
          />
          {type === "langgraph" && (
            <FormField
              name="target.assistantId"
              label="Graph"
              hint="Its name, or an assistant's id."
              placeholder="agent"
            />
          )}
          <Headers />
        </fieldset>
        <FormField
          name="objective"
          label="Objective"
          hint="Optional. A label sent with each run, by which one pipeline can tell its schedules apart."
        />
        <FormField
          name="payload"
          label="Payload"
          hint="Optional. Any JSON, sent with each run."
          placeholder={'{ "topic": "…" }'}
        />
      </div>
    </Card>
  );
}

function Headers(): VNode {
  const { form, errors, change } = useEditing();
  const { headers } = form;
  const error = errors["target.headers"];
  return (
    <div class="headers field">
      {headers.map(([name, value], index) => {
        const set = (header: [string, string]): void => change({ headers: headers.with(index, header) });
        return (
          <div key={index} class="row">
            <input
              {...VERBATIM}
              aria-label={`Header ${index + 1} name`}
              aria-invalid={Boolean(error)}
              placeholder="Authorization"
              value={name}
              onInput={(event) => set([event.currentTarget.value, value])}
            />
            <input
              {...VERBATIM}
              aria-label={`Header ${index + 1} value`}
              placeholder={value === REDACTED ? "Stored; type to replace it" : "Value"}
              value={value === REDACTED ? "" : value}
              onInput={(event) => set([name, event.currentTarget.value])}
            />
            <Button
              kind="quiet"
              icon="close"
              label={`Remove header ${index + 1}`}
              onClick={() => change({ headers: headers.toSpliced(index, 1) })}
            />
          </div>
        );
      })}
      <p class="field-error">{error}</p>
      <Button icon="plus" onClick={() => change({ headers: [...headers, ["", ""]] })}>
        Add header
      </Button>
    </div>
  );
}
