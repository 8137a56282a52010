import { LIMITS } from "../contract/limits.ts";
import { type Result, refuse } from "../contract/problems.ts";
import type { RouteName } from "../contract/routes.ts";
import { iso, SECOND } from "../core/time.ts";
import { everyDirectory } from "../objects/peers.ts";
import type { Checked } from "./context.ts";

/** Each of these can bring about a run at once, whatever the interval of the schedule that it leaves behind. */
const STARTS_RUNS: RouteName[] = ["createSubscription", "putSubscription", "patchSubscription", "trigger", "retryRun"];

/**
 * A shortest interval holds for one subscription as it is defined. A misled agent could get round that by rewriting
 * it, by deleting and making it again, or by making many. So a key with an interval has an allowance of both.
 */
export async function withinAllowance<Answer extends Result<unknown>>(
  name: RouteName,
  request: Checked,
  handle: () => Answer | Promise<Answer>,
): Promise<Answer | Result<never>> {
  const { peers, keyId, caller } = request;
  if (!keyId || !caller.minIntervalSeconds) return handle();
  if (name === "declare") return refuse("forbidden", "A key with a shortest interval may not declare a set.");
  if (!STARTS_RUNS.includes(name)) return handle();
  if (await wouldBeOneTooMany(name, request)) {
    const rule = `A key with a shortest interval may keep ${LIMITS.boundKeySubscriptions} subscriptions in an agent.`;
    return refuse("forbidden", `${rule} Delete one first.`);
  }

  const renewsAt = await peers.keyring().spend(keyId, caller.minIntervalSeconds * SECOND);
  if (renewsAt !== null) {
    const rule = `This key may register, edit or trigger ${LIMITS.boundKeyChanges} times in ${caller.minIntervalSeconds} s.`;
    return refuse("too_soon", `${rule} Try again at ${iso(renewsAt)}.`);
  }
  const answer = await handle();
  if (!answer.ok) await peers.keyring().refund(keyId);
  return answer;
}

async function wouldBeOneTooMany(name: RouteName, { peers, params }: Checked): Promise<boolean> {
  if (name !== "createSubscription" && name !== "putSubscription") return false;
  const parts = await Promise.all(everyDirectory(peers).map((shard) => shard.agent(params.agent)));
  if (parts.flat().reduce((sum, part) => sum + part.subscriptions, 0) < LIMITS.boundKeySubscriptions) return false;
  return name === "createSubscription" || !(await peers.subscription(params).get("origins")).ok;
}
