import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { SubscriptionName } from "../../contract/subscription.ts";
import { subscriptionRoute } from "../shell/routes.ts";
import { useSession } from "../shell/session.ts";
import { useLoad } from "../shell/use-load.ts";
import { BACK_TO_LIST, PageHead } from "../ui/layout.tsx";
import { LoadError, Loading, Notice } from "../ui/notice.tsx";
import { titleOf } from "../words/condition.ts";
import { Editor } from "./editor.tsx";
import { blankForm, formOf } from "./form.ts";

const READ_ONLY = <Notice tone="neutral" title="Your key can only read. Sign in with one that may write." />;

export function NewPage({ agent }: { agent?: string }): VNode {
  const { canWrite, overview } = useSession();
  const { caller } = overview;
  const initial = useMemo(() => blankForm({ ...caller, agent: caller.agent ?? agent ?? null }), []);
  return (
    <>
      <PageHead title="New subscription" back={BACK_TO_LIST} />
      {canWrite ? <Editor initial={initial} /> : READ_ONLY}
    </>
  );
}

export function EditPage({ name }: { name: SubscriptionName }): VNode {
  const { client, canWrite } = useSession();
  const { value: stored, error } = useLoad((options) => client.getSubscription(name, {}, options), null);
  const initial = useMemo(() => stored && formOf(stored), [stored]);
  const back = { to: subscriptionRoute(name), label: stored ? titleOf(stored) : name.id };
  return (
    <>
      <PageHead title="Edit subscription" back={back} />
      <LoadError error={error} />
      {canWrite && stored?.source === "declared" && (
        <Notice tone="warning" title="Its code will overwrite what you change here.">
          <p>
            This subscription is declared in code, and the next deploy declares it again. Only a pause outlasts that.
          </p>
        </Notice>
      )}
      {!canWrite ? READ_ONLY : initial ? <Editor initial={initial} opened={stored} /> : !error && <Loading />}
    </>
  );
}
