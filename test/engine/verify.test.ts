import { Webhook } from "standardwebhooks";
import { afterEach, expect, test, vi } from "vitest";
import { createVerifier } from "../../src/engine/verify.ts";

const secretOf = (word) => `whsec_${btoa(word.repeat(8))}`;

function signedWith(secret) {
  const now = new Date();
  const headers = {
    "webhook-id": "run_1",
    "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
    "webhook-signature": new Webhook(secret).sign("run_1", now, '{"ok":true}'),
  };
  return new Request("http://127.0.0.1/", { method: "POST", headers, body: '{"ok":true}' });
}

afterEach(() => vi.useRealTimers());

test("a rotated secret is picked up, and forgeries cannot make the engine keep asking for it", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const getSecret = vi.fn().mockResolvedValueOnce(secretOf("old")).mockResolvedValue(secretOf("new"));
  const verify = createVerifier(getSecret);
  expect(await verify(signedWith(secretOf("old")))).toEqual({ ok: true });
  vi.advanceTimersByTime(60_000);
  expect(await verify(signedWith(secretOf("new")))).toEqual({ ok: true });
  for (let count = 0; count < 5; count++) expect(await verify(signedWith(secretOf("bad")))).toBeNull();
  expect(getSecret).toHaveBeenCalledTimes(2);
});
