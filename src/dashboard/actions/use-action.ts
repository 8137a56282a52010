import { useState } from "preact/hooks";
import { messageOf } from "../../client/errors.ts";
import { useSession } from "../shell/session.ts";
import { useToast } from "../shell/toasts.tsx";

/** The props of a button that makes a change. `failure` heads the message if it does not succeed. */
export function useAction(failure: string, act: () => Promise<unknown>): { isBusy: boolean; onClick(): Promise<void> } {
  const { changed } = useSession();
  const toast = useToast();
  const [isBusy, setBusy] = useState(false);

  async function onClick(): Promise<void> {
    setBusy(true);
    await act().catch((error) => toast({ id: failure, tone: "bad", title: failure, detail: messageOf(error) }));
    setBusy(false);
    changed();
  }

  return { isBusy, onClick };
}
