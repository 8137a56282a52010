/** Each stable error code, with its HTTP status and title. */
export const PROBLEMS = {
  invalid_json: [400, "The body is not JSON"],
  invalid_request: [400, "The request is not valid"],
  unauthorized: [401, "A valid token is required"],
  forbidden: [403, "This token may not do that"],
  not_found: [404, "Not found"],
  method_not_allowed: [405, "Method not allowed"],
  id_taken: [409, "The id is in use"],
  run_ended: [409, "The run has ended"],
  run_active: [409, "The run is still active"],
  run_not_sent: [409, "The run has not been sent to an engine"],
  other_executor: [409, "Another executor owns the run"],
  backfill_active: [409, "Another backfill is under way"],
  too_large: [413, "The request is too large"],
  too_soon: [429, "This key has to wait"],
  broken: [500, "The stored subscription cannot be read"],
  internal: [500, "Internal error"],
  unavailable: [503, "Belfry is briefly unavailable"],
  not_configured: [503, "Belfry is not configured"],
} as const;

export type ProblemCode = keyof typeof PROBLEMS;

export interface FieldError {
  /** A dotted path such as `target.url`. Empty for the body as a whole. */
  field: string;
  message: string;
}

/** An RFC 9457 problem document. */
export interface Problem {
  type: string;
  title: string;
  status: number;
  code: ProblemCode;
  detail: string;
  errors: FieldError[];
}

export interface Refusal {
  ok: false;
  problem: Problem;
}

/** Refusals are values, because error classes do not survive RPC. */
export type Result<Value> = { ok: true; value: Value } | Refusal;

export function ok<Value>(value: Value): Result<Value> {
  return { ok: true, value };
}

export function refuse(code: ProblemCode, detail: string, errors: FieldError[] = []): Refusal {
  const [status, title] = PROBLEMS[code];
  return { ok: false, problem: { type: `urn:belfry:problem:${code}`, title, status, code, detail, errors } };
}

export function refuseFields(errors: FieldError[], code: ProblemCode = "invalid_request"): Refusal {
  const detail = errors.map(({ field, message }) => (field ? `${field}: ${message}` : message)).join(" ");
  return refuse(code, detail, errors);
}

export function refuseField(field: string, message: string, code?: ProblemCode): Refusal {
  return refuseFields([{ field, message }], code);
}
