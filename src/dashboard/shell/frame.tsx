import type { ComponentChildren, VNode } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";
import type { Client } from "../../client/client.ts";
import { hasCode } from "../../client/errors.ts";
import type { Overview } from "../../contract/api.ts";
import { Button } from "../ui/button.tsx";
import { LoadError } from "../ui/notice.tsx";
import { Link } from "./navigation.tsx";
import { SessionContext } from "./session.ts";
import { REFRESH_MS, useLoad } from "./use-load.ts";

interface FrameProps {
  client: Client;
  /** As it was at sign-in. */
  overview: Overview;
  onSignOut(problem?: string): void;
  children: ComponentChildren;
}

/** What every page has: the session, and the bar at the top. */
export function Frame({ client, overview: first, onSignOut, children }: FrameProps): VNode {
  const [revision, setRevision] = useState(0);
  const live = useLoad((options) => client.overview(options), null, { refreshMs: REFRESH_MS, revision });
  const [crash, forgetCrash] = useErrorBoundary();
  useEffect(forgetCrash, [location.href]);
  useEffect(() => {
    if (hasCode(live.error, "unauthorized")) onSignOut(live.error.message);
  }, [live.error]);

  const overview = live.value ?? first;
  const { caller, channel } = overview;
  const canWrite = caller.access !== "read";
  const changed = (): void => setRevision((count) => count + 1);

  return (
    <SessionContext.Provider value={{ client, overview, canWrite, revision, changed }}>
      <header class="top-bar">
        <div class="page-width row">
          <Link to={{ page: "list" }} class="brand row">
            <img src="/favicon.svg" alt="" width={24} height={24} />
            Belfry
          </Link>
          <span class="channel truncate" title="This deployment's channel">
            {channel}
            {caller.agent && ` / ${caller.agent}`}
          </span>
          <span class="caller push muted truncate">{caller.name}</span>
          {!canWrite && <span class="tag">Read only</span>}
          <Button kind="quiet" icon="sign-out" label="Sign out" onClick={() => onSignOut()} />
        </div>
      </header>
      <main class="page-width stack">{crash ? <LoadError error={crash} /> : children}</main>
    </SessionContext.Provider>
  );
}
