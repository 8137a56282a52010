import type { VNode } from "preact";
import type { Subscription } from "../../contract/subscription.ts";
import { Card } from "../ui/layout.tsx";
import { Relative } from "../ui/time.tsx";
import { dollarsText, numberText } from "../words/numbers.ts";

const UNITS = [
  ["usd", "Cost", dollarsText],
  ["tokens", "Tokens", numberText],
  ["runs", "Runs", numberText],
] as const;

export function Spending({ subscription: { budget, spend } }: { subscription: Subscription }): VNode | null {
  if (!budget || !spend) return null;
  const resets = (
    <span class="muted small">
      Starts afresh <Relative at={spend.resetsAt} isDue />
    </span>
  );
  return (
    <Card title={budget.per === "day" ? "Budget today" : "Budget this month"} aside={resets}>
      <div class="padded stack tight">
        {UNITS.map(([unit, label, text]) => {
          const limit = budget[unit];
          if (limit === undefined) return null;
          const share = spend[unit] / limit;
          return (
            <label key={unit} class="meter" data-tone={share >= 1 ? "bad" : share >= 0.8 ? "warning" : "busy"}>
              <span class="muted">{label}</span>
              <span>
                {text(spend[unit])} <span class="muted">of {text(limit)}</span>
              </span>
              <progress value={share} />
            </label>
          );
        })}
      </div>
    </Card>
  );
}
