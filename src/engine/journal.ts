import { byteLength, shorten } from "../contract/json.ts";
import { LIMITS } from "../contract/limits.ts";
import type { Report, Usage } from "../contract/run.ts";

/** What a run has logged and spent, and how much of that Belfry has yet to hear. */
export class Journal {
  usage: Usage | undefined;
  readonly #kept: string[] = [];
  #bytes = 0;
  #written = 0;
  #acknowledged = 0;

  /** Past the history's limits, lines are only counted. */
  write(line: string): void {
    this.#written++;
    if (this.#kept.length >= LIMITS.logLines || this.#bytes >= LIMITS.logBytes) return;
    // One line of the whole size would crowd out all the others.
    const kept = shorten(line, LIMITS.logBytes / 4);
    this.#kept.push(kept);
    this.#bytes += byteLength(kept);
  }

  get hasUnsentLines(): boolean {
    return this.#acknowledged < this.#kept.length;
  }

  get hasDroppedLines(): boolean {
    return this.#written > this.#kept.length;
  }

  /** With no lines left to send, the offset tells Belfry how many there were in all. */
  unsent(): Pick<Report, "logs" | "logOffset" | "usage"> {
    const logs = this.#kept.slice(this.#acknowledged);
    return { logs, logOffset: logs.length > 0 ? this.#acknowledged : this.#written, usage: this.usage };
  }

  acknowledge({ logs = [], logOffset = 0 }: Report): void {
    this.#acknowledged = Math.max(this.#acknowledged, logOffset + logs.length);
  }
}
