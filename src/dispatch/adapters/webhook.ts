import { shorten } from "../../contract/json.ts";
import { LIMITS } from "../../contract/limits.ts";
import { isSuccess, jsonOf, troubleOf } from "../outcomes.ts";
import type { Adapter } from "./adapter.ts";
import { reported } from "./agent-report.ts";

/** Any 2xx completes the run. The body, as JSON where it is that, is the result, and may hold `usage` and `nextRunAt`. */
export const webhook: Adapter = {
  async start({ target, delivery, timeoutMs }, http) {
    const exchange = await http({ method: "POST", url: target.url, body: delivery, timeoutMs });
    if (!isSuccess(exchange)) return troubleOf(exchange);
    const json = exchange.cut ? undefined : jsonOf(exchange);
    const result = json === undefined ? shorten(exchange.text, LIMITS.excerptLength) || null : json;
    return { ...reported({ status: "completed", result }, json), httpStatus: exchange.status };
  },
};
