import { createContext } from "preact";
import { useContext, useEffect } from "preact/hooks";
import type { Client } from "../../client/client.ts";
import type { Overview } from "../../contract/api.ts";

export interface Session {
  client: Client;
  overview: Overview;
  canWrite: boolean;
  /** Counts this tab's changes. Whatever is on the page is read again after each. */
  revision: number;
  changed(): void;
}

export const SessionContext = createContext<Session>(null as never);

export function useSession(): Session {
  return useContext(SessionContext);
}

/** Names the tab, after the number of failing subscriptions. */
export function useTitle(title: string): void {
  const { failing } = useSession().overview;
  useEffect(() => {
    document.title = `${failing > 0 ? `(${failing} failing) ` : ""}${title} · Belfry`;
  }, [failing, title]);
}
