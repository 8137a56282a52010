import type { Refusal, Result } from "../contract/problems.ts";

export type Answer = Result<unknown> & { created?: boolean };

const HEADERS = { "cache-control": "no-store", "x-content-type-options": "nosniff" };

export function respond(answer: Answer): Response {
  if (!answer.ok) return problemResponse(answer);
  if (answer.value === undefined) return new Response(null, { status: 204, headers: HEADERS });
  return Response.json(answer.value, { status: answer.created ? 201 : 200, headers: HEADERS });
}

export function problemResponse({ problem }: Refusal, extra: Record<string, string> = {}): Response {
  const challenge = problem.status === 401 ? { "www-authenticate": "Bearer" } : undefined;
  const headers = { ...HEADERS, ...challenge, ...extra, "content-type": "application/problem+json" };
  return Response.json(problem, { status: problem.status, headers });
}
