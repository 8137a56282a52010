export const SECOND = 1000;
export const MINUTE = 60 * SECOND;

/** A time that never comes. Unlike null, it needs no special case in `Math.min`. */
export const NEVER = Infinity;

export function iso(instant: number): string {
  return new Date(instant).toISOString();
}

export function isoOrNull(instant: number | null): string | null {
  return instant === null ? null : iso(instant);
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}
