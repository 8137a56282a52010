import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Button } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";

export function SignIn({ problem, onSubmit }: { problem?: string; onSubmit(token: string): Promise<void> }): VNode {
  const [token, setToken] = useState("");
  const [isBusy, setBusy] = useState(false);
  useEffect(() => {
    document.title = "Sign in · Belfry";
  }, []);

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    setBusy(true);
    await onSubmit(token);
    setBusy(false);
  }

  return (
    <main class="sign-in">
      <img src="/favicon.svg" alt="" width={44} height={44} />
      <h1>Sign in to Belfry</h1>
      <p class="muted">{location.host}</p>
      <form class="card padded stack" onSubmit={submit}>
        <Field label="Token" error={problem} hint="The admin token or an API key.">
          {(control) => (
            <input
              {...control}
              type="password"
              autocomplete="current-password"
              required
              autofocus
              value={token}
              onInput={(event) => setToken(event.currentTarget.value)}
            />
          )}
        </Field>
        <Button type="submit" kind="primary" isBusy={isBusy}>
          Sign in
        </Button>
      </form>
      <p class="muted small">
        On your own machine, <code>npm start</code> and <code>belfry dev</code> print a link that signs you in.
      </p>
    </main>
  );
}
