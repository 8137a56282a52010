import type { VNode } from "preact";
import { cursorTrail, setCursorTrail } from "../shell/navigation.tsx";
import { Button } from "./button.tsx";

export function Pager({ nextCursor, isPending }: { nextCursor: string | null; isPending: boolean }): VNode | null {
  const trail = cursorTrail();
  if (trail.length === 0 && nextCursor === null) return null;
  const turn = (cursors: string[]): void => {
    if (isPending) return;
    setCursorTrail(cursors);
    document.querySelector(".paged")?.scrollIntoView();
  };
  return (
    <nav class="pager row" aria-label="Pages">
      <span class="muted grow">Page {trail.length + 1}</span>
      <Button disabled={trail.length === 0} onClick={() => turn(trail.slice(0, -1))}>
        Previous
      </Button>
      <Button disabled={nextCursor === null} onClick={() => nextCursor && turn([...trail, nextCursor])}>
        Next
      </Button>
    </nav>
  );
}
