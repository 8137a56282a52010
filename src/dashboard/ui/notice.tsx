import type { ComponentChildren, VNode } from "preact";
import { messageOf } from "../../client/errors.ts";
import type { Tone } from "../words/runs.ts";
import { Icon, type IconName } from "./icon.tsx";

export const TONE_ICONS: Record<Tone, IconName> = {
  good: "check",
  bad: "cross",
  warning: "alert",
  busy: "spinner",
  neutral: "info",
};

interface NoticeProps {
  tone: Tone;
  title?: string;
  role?: "alert";
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function Notice({ tone, title, role, actions, children }: NoticeProps): VNode {
  return (
    <div class="notice" data-tone={tone} role={role}>
      <Icon name={TONE_ICONS[tone]} />
      <div class="notice-body">
        <div class="notice-text">
          {title && <strong>{title}</strong>}
          {children}
        </div>
        <div class="notice-actions row">{actions}</div>
      </div>
    </div>
  );
}

/** Says so when a read failed. `isStale` if an earlier answer is still on the page. */
export function LoadError({ error, isStale }: { error: unknown; isStale?: boolean }): VNode | null {
  if (!error) return null;
  return (
    <Notice tone="bad" role="alert" title={isStale ? "What you see may be out of date." : "This could not be loaded."}>
      <p>{messageOf(error)}</p>
    </Notice>
  );
}

export function Loading(): VNode {
  return (
    <p class="empty muted loading">
      <Icon name="spinner" /> Loading…
    </p>
  );
}
