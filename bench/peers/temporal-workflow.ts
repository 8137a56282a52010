import { proxyLocalActivities } from "@temporalio/workflow";
import type * as activities from "./post.ts";

// A local activity spares a round trip through the server.
const { post } = proxyLocalActivities<typeof activities>({ startToCloseTimeout: "1 minute" });

export function tick(url: string): Promise<void> {
  return post(url, {});
}
