import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Link } from "../shell/navigation.tsx";
import type { Route } from "../shell/routes.ts";
import { useTitle } from "../shell/session.ts";
import { Icon } from "./icon.tsx";

interface PageHeadProps {
  title: string;
  back?: { to: Route; label: string };
  tags?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export const BACK_TO_LIST = { to: { page: "list" }, label: "Subscriptions" } as const;

/** Takes the focus, so that a keyboard or a screen reader starts each page at its top. */
export function PageHead({ title, back, tags, actions, children }: PageHeadProps): VNode {
  const heading = useRef<HTMLHeadingElement>(null);
  useTitle(title);
  useEffect(() => {
    if (document.activeElement === document.body) heading.current?.focus({ preventScroll: true });
  }, []);
  return (
    <div class="page-head">
      <div class="page-title">
        {back && (
          <Link to={back.to} class="back">
            <Icon name="left" />
            <span class="truncate">{back.label}</span>
          </Link>
        )}
        <div class="row wrap">
          <h1 ref={heading} tabIndex={-1}>
            {title}
          </h1>
          {tags}
        </div>
        {children}
      </div>
      <div class="page-actions row">{actions}</div>
    </div>
  );
}

interface CardProps {
  title: string;
  class?: string;
  /** Shown beside the title. */
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Card({ title, class: extra = "", aside, children }: CardProps): VNode {
  return (
    <section class={`card ${extra}`} aria-label={title}>
      <div class="card-head row wrap">
        <h2 class="grow">{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

/** Labelled values. Those that are unset are left out. */
export function Facts({ facts, class: kind }: { facts: Record<string, ComponentChildren>; class: string }): VNode {
  return (
    <dl class={kind}>
      {Object.entries(facts)
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** Text as it was written. It can take the focus, so that a keyboard can scroll it. */
export function TextBlock({ title, tone, children }: { title: string; tone?: "bad"; children: string }): VNode {
  return (
    <figure class="part" data-tone={tone}>
      <figcaption>{title}</figcaption>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <pre tabIndex={0}>{children}</pre>
    </figure>
  );
}
