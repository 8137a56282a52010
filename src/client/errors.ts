import { type FieldError, type Problem, type ProblemCode, type Result, refuseField } from "../contract/problems.ts";

/**
 * The API's codes, and two of the client's own: `unreachable` when no answer came, and `unexpected_response` when the
 * answer was not Belfry's.
 */
export type ErrorCode = ProblemCode | "unreachable" | "unexpected_response";

/**
 * What a call throws when it fails.
 *
 * @example
 * try {
 *   await belfry.getSubscription({ agent: "digest", id: "morning" });
 * } catch (error) {
 *   if (!(error instanceof BelfryError) || error.code !== "not_found") throw error;
 * }
 */
export class BelfryError extends Error {
  override readonly name = "BelfryError";
  readonly code: ErrorCode;
  /** The HTTP status, or null when there was no answer. */
  readonly status: number | null;
  /** The fields at fault, each with its rule and fix. */
  readonly errors: FieldError[];

  constructor(
    code: ErrorCode,
    message: string,
    details: { status?: number; errors?: FieldError[]; cause?: unknown } = {},
  ) {
    super(message, "cause" in details ? { cause: details.cause } : {});
    this.code = code;
    this.status = details.status ?? null;
    this.errors = details.errors ?? [];
  }

  static from({ code, detail, status, errors }: Problem): BelfryError {
    return new BelfryError(code, detail, { status, errors });
  }
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is BelfryError {
  return error instanceof BelfryError && codes.includes(error.code);
}

/** Whether the same call may well succeed in a moment. */
export function isTransient(error: unknown): error is BelfryError {
  if (hasCode(error, "unexpected_response")) return error.status === 429 || (error.status ?? 0) >= 500;
  return hasCode(error, "unreachable", "unavailable");
}

/** The words of whatever was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The error that the API would give, for input that is refused before it is sent. */
export function invalid(field: string, message: string): BelfryError {
  return BelfryError.from(refuseField(field, message).problem);
}

export function unwrap<Value>(result: Result<Value>): Value {
  if (!result.ok) throw BelfryError.from(result.problem);
  return result.value;
}
