import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { LIMITS } from "../../contract/limits.ts";
import type { Subscription, SubscriptionName } from "../../contract/subscription.ts";
import { navigate } from "../shell/navigation.tsx";
import { useSession } from "../shell/session.ts";
import { useToast } from "../shell/toasts.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { titleOf } from "../words/condition.ts";
import { useAction } from "./use-action.ts";

/** Pauses, after asking why, or resumes. */
export function PauseButton({ subscription, isCompact }: { subscription: Subscription; isCompact?: boolean }): VNode {
  const { client } = useSession();
  const [reason, setReason] = useState<string | null>(null);
  const resume = useAction("Could not resume", () => client.resume(subscription));
  const isPaused = subscription.state === "paused";
  const verb = isPaused ? "Resume" : "Pause";
  const title = `${verb} ${titleOf(subscription)}`;
  return (
    <>
      <Button
        icon={isPaused ? "play" : "pause"}
        {...(isCompact && { kind: "quiet", label: title })}
        {...(isPaused ? resume : { onClick: () => setReason("") })}
      >
        {verb}
      </Button>
      {reason !== null && (
        <Dialog
          title={`${title}?`}
          action="Pause"
          onConfirm={() => client.pause(subscription, { reason: reason.trim() || null })}
          onClose={() => setReason(null)}
        >
          <p class="muted">No tick occurs until it is resumed, even after a deploy. Runs under way go on.</p>
          <Field label="Reason" hint="Optional. Whoever finds it paused will see this.">
            {(control) => (
              <input
                {...control}
                maxLength={LIMITS.descriptionLength}
                value={reason}
                onInput={(event) => setReason(event.currentTarget.value)}
              />
            )}
          </Field>
        </Dialog>
      )}
    </>
  );
}

export function ResetButton({ subscription }: { subscription: Subscription }): VNode {
  const { client } = useSession();
  return <Button {...useAction("Could not reset", () => client.reset(subscription))}>Reset</Button>;
}

export function DeleteButton({ subscription }: { subscription: SubscriptionName & Partial<Subscription> }): VNode {
  const { client } = useSession();
  const toast = useToast();
  const [isAsking, setAsking] = useState(false);
  const title = titleOf({ name: null, ...subscription });

  async function remove(): Promise<void> {
    await client.deleteSubscription(subscription);
    toast({ id: "deleted", tone: "good", title: `Deleted ${title}` });
    navigate({ page: "list" });
  }

  return (
    <>
      <Button icon="trash" onClick={() => setAsking(true)}>
        Delete
      </Button>
      {isAsking && (
        <Dialog
          title={`Delete ${title}?`}
          action="Delete"
          isDestructive
          onConfirm={remove}
          onClose={() => setAsking(false)}
        >
          <p class="muted">Its active runs are cancelled, and its history is deleted. This cannot be undone.</p>
          {subscription.source === "declared" && (
            <p>Its code declares it, so it will be back at the next deploy. To stop it for good, pause it.</p>
          )}
        </Dialog>
      )}
    </>
  );
}
