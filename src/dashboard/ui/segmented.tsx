import type { ComponentChildren, VNode } from "preact";
import { useId } from "preact/hooks";

interface SegmentedProps<Value> {
  label: string;
  value: Value;
  options: [Value, ComponentChildren][];
  onChange(value: Value): void;
}

/** One choice out of a few. They are radio buttons underneath, so the arrow keys work. */
export function Segmented<Value>({ label, value, options, onChange }: SegmentedProps<Value>): VNode {
  const name = useId();
  return (
    <div class="segmented" role="radiogroup" aria-label={label}>
      {options.map(([option, text]) => (
        <label key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          {text}
        </label>
      ))}
    </div>
  );
}
