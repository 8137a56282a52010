import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { BelfryError, messageOf } from "../../client/errors.ts";
import type { FieldError } from "../../contract/problems.ts";
import type { Subscription } from "../../contract/subscription.ts";
import { Link, navigate } from "../shell/navigation.tsx";
import { subscriptionRoute } from "../shell/routes.ts";
import { useSession } from "../shell/session.ts";
import { useToast } from "../shell/toasts.tsx";
import { useLoad } from "../shell/use-load.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/layout.tsx";
import { titleOf } from "../words/condition.ts";
import { Builder } from "./builder.tsx";
import { EditingContext, FormField } from "./fields.tsx";
import { type Form, suggestedId } from "./form.ts";
import { changeMeanwhile } from "./meanwhile.ts";
import { PolicyFolds } from "./policy-folds.tsx";
import { PreviewCard } from "./preview.tsx";
import { placeErrors, previewOf, readForm } from "./read-form.ts";
import { findSubscription, save } from "./save.ts";
import { TargetCard } from "./target.tsx";

const TYPING_MS = 250;

export function Editor({ initial, opened }: { initial: Form; opened?: Subscription }): VNode {
  const { client, changed } = useSession();
  const toast = useToast();
  const [form, setForm] = useState(initial);
  const [stored, setStored] = useState(opened);
  const [refusal, setRefusal] = useState<Refusal>();
  const [isSaving, setSaving] = useState(false);

  const reading = readForm(form, stored);
  const request = previewOf(reading, stored);
  const preview = useLoad(async (options) => request && client.preview(request, options), request, {
    delayMs: TYPING_MS,
  });
  const scheduleErrors = [
    ...(preview.error instanceof BelfryError && !preview.isPending ? preview.error.errors : []),
    ...(request ? [] : reading.errors.filter(({ field }) => field === "cron" || field === "everySeconds")),
  ];
  const errors = { ...standingErrors(refusal, form), ...placeErrors(scheduleErrors) };

  const element = useRef<HTMLFormElement>(null);
  useEffect(() => element.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus(), [refusal]);
  useLeaveWarning(form !== initial);

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    setSaving(true);
    try {
      const latest = stored && (await findSubscription(client, stored));
      const interruption = stored && changeMeanwhile(form, stored, latest);
      if (interruption) {
        setStored(latest);
        setForm(interruption.form);
        return refuse(interruption.form, [{ field: "", message: interruption.message }]);
      }
      const saved = await save(client, form, latest);
      toast({ id: "saved", tone: "good", title: `${stored ? "Saved" : "Created"} ${titleOf(saved)}` });
      navigate(subscriptionRoute(saved));
      changed();
    } catch (error) {
      refuse(form, fieldErrorsOf(error));
    }
  }

  function refuse(refused: Form, fieldErrors: FieldError[]): void {
    setRefusal({ form: refused, errors: placeErrors(fieldErrors) });
    setSaving(false);
  }

  const change = (fields: Partial<Form>): void => setForm((before) => ({ ...before, ...fields }));
  const hasMarks = refusal && Object.keys(errors).length > 0;
  return (
    <EditingContext.Provider value={{ form, errors, change }}>
      <form ref={element} class="editor" noValidate onSubmit={submit}>
        <Identity form={form} isNew={!stored} />
        <Builder />
        <PreviewCard preview={preview} />
        <TargetCard />
        <PolicyFolds definition={reading.definition} />
        <div class="save-bar row">
          <p class="field-error grow" role="alert">
            {errors[""] ?? (hasMarks && "Not saved: see the marked fields.")}
          </p>
          <Link to={stored ? subscriptionRoute(stored) : { page: "list" }} class="button push">
            Cancel
          </Link>
          <Button type="submit" kind="primary" isBusy={isSaving}>
            {stored ? "Save changes" : "Create subscription"}
          </Button>
        </div>
      </form>
    </EditingContext.Provider>
  );
}

function Identity({ form, isNew }: { form: Form; isNew: boolean }): VNode {
  const { caller } = useSession().overview;
  return (
    <Card title="About">
      <div class="padded field-grid">
        <FormField name="name" label="Name" placeholder="Morning briefing" />
        {isNew && caller.agent === null && (
          <FormField name="agent" label="Agent" hint="Groups subscriptions. Any new name will do." />
        )}
        {isNew && <FormField name="id" label="Id" hint="Cannot be changed later." placeholder={suggestedId(form)} />}
        <FormField name="description" label="Description" placeholder="Optional. What it is for, and who to ask." />
      </div>
    </Card>
  );
}

/** Why a form was not saved. */
interface Refusal {
  form: Form;
  errors: Record<string, string>;
}

function fieldErrorsOf(error: unknown): FieldError[] {
  return error instanceof BelfryError && error.errors.length > 0
    ? error.errors
    : [{ field: "", message: messageOf(error) }];
}

/** An error stands until what it is about has been changed. */
function standingErrors(refusal: Refusal | undefined, form: Form): Record<string, string> {
  const subjectOf = (of: Form, field: string): unknown => {
    if (field === "id") return `${of.agent}/${of.id || suggestedId(of)}`;
    if (field === "target.headers") return of.headers;
    return field ? (Reflect.get(of, field) ?? of.plan) : of;
  };
  const entries = Object.entries(refusal?.errors ?? {});
  return Object.fromEntries(
    entries.filter(([field]) => refusal && subjectOf(refusal.form, field) === subjectOf(form, field)),
  );
}

function useLeaveWarning(isChanged: boolean): void {
  useEffect(() => {
    const warn = (event: Event): void => event.preventDefault();
    if (isChanged) addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [isChanged]);
}
