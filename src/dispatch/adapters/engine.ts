import { boundedResult, isRecord } from "../../contract/json.ts";
import type { Cancellation } from "../../contract/messages.ts";
import { parse } from "../../contract/parse.ts";
import { report } from "../../contract/schemas/report.ts";
import { sameOrigin } from "../../contract/urls.ts";
import type { Outcome } from "../../core/effects.ts";
import { isSuccess, jsonOf, pollTroubleOf, troubleOf, unreadable } from "../outcomes.ts";
import type { HttpResponse } from "../wire.ts";
import { type Adapter, BRIEF_TIMEOUT_MS } from "./adapter.ts";

/** Belfry's own protocol, in which every answer is a report. */
export const engine: Adapter = {
  async start({ target, delivery, timeoutMs }, http) {
    const exchange = await http({ method: "POST", url: target.url, body: delivery, timeoutMs });
    return isSuccess(exchange) && !exchange.cut ? reportIn(exchange) : troubleOf(exchange);
  },

  async poll({ target, statusUrl }, http) {
    const exchange = await http({ method: "GET", url: statusUrl ?? target.url, timeoutMs: BRIEF_TIMEOUT_MS });
    return isSuccess(exchange) && !exchange.cut ? reportIn(exchange) : pollTroubleOf(exchange);
  },

  async cancel({ target, cancelUrl, runId, agent, subscription, reason }, http) {
    if (cancelUrl === null || !sameOrigin(cancelUrl, target.url)) return null;
    const body: Cancellation = { type: "run.cancel", runId, agent, trigger: subscription, reason };
    return http({ method: "POST", url: cancelUrl, body, timeoutMs: BRIEF_TIMEOUT_MS });
  },
};

function reportIn(response: HttpResponse): Outcome {
  const json = jsonOf(response);
  const advice = 'The answer is not a report such as {"status":"completed"}. Is this target a plain webhook?';
  if (!isRecord(json)) return unreadable(response, advice);
  const parsed = parse(report, { ...json, result: boundedResult(json.result) });
  if (!parsed.ok) return unreadable(response, `The answer is not a report. ${parsed.problem.detail}`);
  return { kind: "report", report: parsed.value, httpStatus: response.status };
}
