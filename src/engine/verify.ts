import { Webhook, WebhookVerificationError } from "standardwebhooks";
import type { Delivery } from "../contract/messages.ts";

export { WebhookVerificationError };

/**
 * Checks a request's signature and age, and gives its body. Throws a `WebhookVerificationError` for a request that
 * Belfry did not send. A run can be delivered more than once: remember its `runId` if a repeat would do harm.
 *
 * @example
 * app.post("/hook", async (c) => {
 *   const { schedule, payload } = await verify(c.req.raw, env.BELFRY_SIGNING_SECRET);
 *   return c.json(await sendDigest(schedule.scheduledAt));
 * });
 */
export async function verify<Message = Delivery>(request: Request, secret: string): Promise<Message> {
  return verifyBody(await request.text(), request.headers, secret);
}

export function verifyBody<Message>(body: string, headers: Headers, secret: string): Message {
  if (!secret?.trim().startsWith("whsec_")) {
    throw new TypeError('The signing secret must start with "whsec_". `belfry secret <agent>` prints it.');
  }
  return new Webhook(secret).verify(body, Object.fromEntries(headers)) as Message;
}

/** Gives a request's message, or null if it is not Belfry's. */
export type Verifier = <Message>(request: Request) => Promise<Message | null>;

const SECRET_FRESH_MS = 5000;

/** Keeps the secret, and asks for it again when a signature fails, since the signing key may have been rotated. */
export function createVerifier(getSecret: () => Promise<string>): Verifier {
  let known: { secret: string; at: number } | null = null;

  return async <Message>(request: Request) => {
    if (!request.headers.has("webhook-signature")) return null;
    const body = await request.text();
    const check = (secret: string): Message | null => {
      try {
        return verifyBody<Message>(body, request.headers, secret) ?? null;
      } catch (error) {
        if (error instanceof WebhookVerificationError) return null;
        throw error;
      }
    };

    if (known) {
      const message = check(known.secret);
      if (message || Date.now() - known.at < SECRET_FRESH_MS) return message;
    }
    known = { secret: await getSecret(), at: Date.now() };
    return check(known.secret);
  };
}
