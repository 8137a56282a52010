import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { hrefOf, type Route, routeAt } from "./routes.ts";

export function navigate(route: Route): void {
  history.pushState(null, "", hrefOf(route));
  scrollTo(0, 0);
  announce();
}

/** Changes what the current page shows, without a new entry for the Back button. */
export function refine(route: Route): void {
  history.replaceState(null, "", hrefOf(route));
  announce();
}

function announce(): void {
  dispatchEvent(new PopStateEvent("popstate"));
}

export function useRoute(): Route {
  const [route, setRoute] = useState(() => routeAt(new URL(location.href)));
  useLayoutEffect(() => {
    const follow = (): void => setRoute(routeAt(new URL(location.href)));
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, []);
  return route;
}

/** The cursors that lead to the page being shown. They live in the history entry, so Back returns to that page. */
export function cursorTrail(): string[] {
  return history.state ?? [];
}

export function setCursorTrail(cursors: string[]): void {
  history.replaceState(cursors, "");
  announce();
}

export function Link({ to, ...props }: { to: Route; class?: string; children: ComponentChildren }): VNode {
  const follow = (event: MouseEvent): void => {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(to);
  };
  return <a href={hrefOf(to)} onClick={follow} {...props} />;
}
