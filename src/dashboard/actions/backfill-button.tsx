import type { ComponentChildren, VNode } from "preact";
import { useContext, useState } from "preact/hooks";
import type { BackfillRequest } from "../../contract/api.ts";
import { HISTORY_MS, LIMITS } from "../../contract/limits.ts";
import type { Subscription } from "../../contract/subscription.ts";
import { useSession } from "../shell/session.ts";
import { useToast } from "../shell/toasts.tsx";
import { useLoad } from "../shell/use-load.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { ZoneContext } from "../ui/time.tsx";
import { counted } from "../words/numbers.ts";
import { instantOf, wallText } from "../words/zones.ts";

interface BackfillProps {
  subscription: Subscription;
  /** By default, the last day. */
  range?: BackfillRequest;
}

export function BackfillButton({ children, ...props }: BackfillProps & { children: ComponentChildren }): VNode {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <Button icon="history" onClick={() => setAsking(true)}>
        {children}
      </Button>
      {isAsking && <BackfillDialog {...props} onClose={() => setAsking(false)} />}
    </>
  );
}

function BackfillDialog({ subscription, range, onClose }: BackfillProps & { onClose(): void }): VNode {
  const { client } = useSession();
  const toast = useToast();
  const zone = useContext(ZoneContext);
  const now = Date.now();
  const [walls, setWalls] = useState({
    from: wallText(range?.from ?? now - 86_400_000, zone),
    to: wallText(range?.to ?? now, zone),
  });
  const [force, setForce] = useState(false);

  // A time that was not touched keeps its milliseconds, without which an interval's last tick would be left out.
  const [from = "", to = ""] = (["from", "to"] as const).map((end) => instantOf(walls[end], zone, range?.[end]) ?? "");

  async function start(): Promise<void> {
    const { ticks } = await client.backfill(subscription, { from, to, force });
    if (ticks === 0) throw new Error("The schedule has no tick in this range.");
    toast({ id: "backfill", tone: "good", title: `Backfilling a range of ${counted(ticks, "tick")}` });
  }

  return (
    <Dialog title="Run past ticks" action="Start backfill" onConfirm={start} onClose={onClose}>
      <p class="muted">
        Each tick in this range that was never sent is run, oldest first. Those that were sent are left alone.
      </p>
      {(["from", "to"] as const).map((end) => (
        <Field key={end} label={`${end === "from" ? "From" : "To"} (${zone})`}>
          {(control) => (
            <input
              {...control}
              type="datetime-local"
              step={1}
              required
              value={walls[end]}
              onInput={(event) => setWalls({ ...walls, [end]: event.currentTarget.value })}
            />
          )}
        </Field>
      ))}
      {from && to && <RangeSize subscription={subscription} range={{ from, to }} />}
      {Date.parse(from) < now - HISTORY_MS && (
        <label class="check">
          <input type="checkbox" required checked={force} onChange={() => setForce(!force)} />
          Reach further back than the {LIMITS.historyDays} days of history, where a tick may run twice
        </label>
      )}
    </Dialog>
  );
}

/** Says what a backfill may cost before it starts. An interval is counted from the range's start, which gives the most. */
function RangeSize({ subscription, range: { from, to } }: Required<BackfillProps>): VNode | null {
  const { client } = useSession();
  const { cron, everySeconds, at, timezone, dst, exclude } = subscription;
  const after = new Date(Date.parse(from) - 1).toISOString();
  const request = { cron, everySeconds, at, timezone, dst, exclude, after, startAt: from, count: LIMITS.previewCount };
  const { value, error } = useLoad((options) => client.preview(request, options), request);
  const count = value?.next.filter((tick) => tick <= to).length;
  if (error) return null;
  if (count === undefined) return <p class="muted">Counting its ticks…</p>;
  const size = count === LIMITS.previewCount ? `${count} or more ticks` : `at most ${counted(count, "tick")}`;
  return <p aria-live="polite">The range holds {size}.</p>;
}
