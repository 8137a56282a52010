import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../client/errors.ts";
import { useSession } from "../shell/session.ts";
import { Button } from "./button.tsx";
import { Notice } from "./notice.tsx";

interface DialogProps {
  title: string;
  /** The words on the button that goes ahead. */
  action: string;
  isDestructive?: boolean;
  /** The dialog closes when this succeeds, and shows the error when it does not. */
  onConfirm(): Promise<unknown>;
  onClose(): void;
  children: ComponentChildren;
}

/** Asks before a change. It is open for as long as it is rendered. */
export function Dialog({ title, action, isDestructive, onConfirm, onClose, children }: DialogProps): VNode {
  const { changed } = useSession();
  const titleId = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  const [isBusy, setBusy] = useState(false);
  const [problem, setProblem] = useState("");
  useLayoutEffect(() => dialog.current?.showModal(), []);

  async function confirm(event: Event): Promise<void> {
    event.preventDefault();
    setBusy(true);
    try {
      await onConfirm();
      dialog.current?.close();
      changed();
    } catch (error) {
      setProblem(messageOf(error));
      setBusy(false);
    }
  }

  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={onClose}>
      <form class="stack" onSubmit={confirm}>
        <h2 class="dialog-title" id={titleId}>
          {title}
        </h2>
        {children}
        {problem && <Notice tone="bad" role="alert" title={problem} />}
        <div class="row end">
          <Button onClick={() => dialog.current?.close()}>Go back</Button>
          <Button type="submit" kind={isDestructive ? "danger" : "primary"} isBusy={isBusy}>
            {action}
          </Button>
        </div>
      </form>
    </dialog>
  );
}
