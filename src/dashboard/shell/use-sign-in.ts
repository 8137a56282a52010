import { useLayoutEffect, useState } from "preact/hooks";
import { type Client, createClient } from "../../client/client.ts";
import { hasCode, messageOf } from "../../client/errors.ts";
import type { Overview } from "../../contract/api.ts";

const STORAGE_KEY = "belfry.token";

type State =
  | { is: "starting" }
  | { is: "out"; problem?: string }
  | { is: "in"; token: string; client: Client; overview: Overview };

interface SignInControls {
  state: State;
  signIn(token: string): Promise<void>;
  signOut(problem?: string): void;
}

/** Signs in from a `#token=` link, or with the token that this browser has kept. Only one that works is kept. */
export function useSignIn(): SignInControls {
  const [state, setState] = useState<State>({ is: "starting" });

  async function signIn(token: string): Promise<void> {
    try {
      const client = createClient({ url: location.origin, token, retries: 1 });
      const overview = await client.overview();
      localStorage.setItem(STORAGE_KEY, token);
      setState({ is: "in", token, client, overview });
    } catch (error) {
      if (hasCode(error, "unauthorized") && token === localStorage.getItem(STORAGE_KEY)) signOut(error.message);
      else setState({ is: "out", problem: messageOf(error) });
    }
  }

  function signOut(problem?: string): void {
    localStorage.removeItem(STORAGE_KEY);
    setState({ is: "out", problem });
  }

  useLayoutEffect(() => {
    const token = takeLinkToken() ?? localStorage.getItem(STORAGE_KEY);
    if (token) signIn(token);
    else setState({ is: "out" });

    // A link that is pasted into an open tab changes only the hash.
    addEventListener("hashchange", () => {
      const pasted = takeLinkToken();
      if (pasted) signIn(pasted);
    });
    addEventListener("storage", ({ key, newValue }) => {
      if (key === STORAGE_KEY && newValue === null) setState({ is: "out" });
    });
  }, []);

  return { state, signIn, signOut };
}

function takeLinkToken(): string | null {
  // A token may hold a "+", which a query would read as a space.
  const token = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
  if (token !== null) history.replaceState(history.state, "", location.pathname + location.search);
  return token;
}
