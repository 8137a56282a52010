import type { Place } from "../core/lead.ts";

/** Counts the objects on one thread that are about to tick at the same instant. It affects only their timing. */
export class Crowds {
  readonly #crowds = new Map<number, { size: number }>();

  /** Returns a way to read the place, since the crowd grows until the instant. */
  join(dueAt: number, now: number): () => Place {
    let crowd = this.#crowds.get(dueAt);
    if (!crowd) {
      for (const instant of this.#crowds.keys()) if (instant < now) this.#crowds.delete(instant);
      crowd = { size: 0 };
      this.#crowds.set(dueAt, crowd);
    }
    const ahead = crowd.size++;
    return () => ({ ahead, behind: crowd.size - ahead - 1 });
  }
}
