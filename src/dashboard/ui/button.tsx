import type { ComponentChildren, VNode } from "preact";
import { Icon, type IconName } from "./icon.tsx";

export interface ButtonProps {
  kind?: "primary" | "quiet" | "danger";
  type?: "button" | "submit";
  icon?: IconName;
  /** Names a button that shows only its icon. */
  label?: string;
  isBusy?: boolean;
  disabled?: boolean;
  onClick?(): void;
  children?: ComponentChildren;
}

export function Button({
  kind,
  type = "button",
  icon,
  label,
  isBusy,
  disabled,
  onClick,
  children,
}: ButtonProps): VNode {
  // A busy button is not `disabled`, which would drop the focus. A double click counts once: a run costs money.
  const click = (event: MouseEvent): void => (isBusy || event.detail > 1 ? event.preventDefault() : onClick?.());
  const shown = isBusy ? "spinner" : icon;
  return (
    <button
      type={type}
      class={label ? "button square" : "button"}
      data-kind={kind}
      aria-label={label}
      title={label}
      aria-disabled={isBusy}
      disabled={disabled}
      onClick={click}
    >
      {shown && <Icon name={shown} />}
      {!label && children}
    </button>
  );
}
