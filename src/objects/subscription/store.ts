import type { Definition } from "../../contract/definition.ts";
import { nextDutyAt } from "../../core/decide.ts";
import { FIRST_LEAD_MS } from "../../core/lead.ts";
import type { ActiveRun, Snapshot, State } from "../../core/model.ts";
import { nextDueAt } from "../../core/ticks.ts";
import { type Database, FormatError } from "../database.ts";

/**
 * What the snapshot becomes at a coming tick, stored before that tick is sent. It lets the send go out on the
 * instant with no write in its way: after a crash, whoever finds the instant past takes the run as perhaps sent.
 */
export interface Claim {
  at: number;
  state: State;
  run: ActiveRun;
}

/** One row, since every tick changes all three. */
interface StateRow {
  state: State;
  claim: Claim | null;
  leadMs: number;
}

export function withClaim(snapshot: Snapshot, { state, run }: Claim): Snapshot {
  return { definition: snapshot.definition, state, active: [...snapshot.active, run] };
}

/** Reads and writes a snapshot. It writes only the parts that differ from what is stored. */
export class SnapshotStore {
  readonly #database: Database;
  #stored: Snapshot | null = null;
  leadMs: number = FIRST_LEAD_MS;

  constructor(database: Database) {
    this.#database = database;
  }

  load(now: number): Snapshot | null {
    const rows = this.#database.all<{ name: string; json: string }>("SELECT name, json FROM parts");
    if (rows.length === 0) return null;
    try {
      const parts = Object.fromEntries(rows.map(({ name, json }) => [name, JSON.parse(json)]));
      const { definition, state: row, ...runs } = parts as { definition: Definition; state: StateRow };
      const active = Object.values<ActiveRun>(runs).sort((a, b) => a.order - b.order);
      const stored = { definition, state: row.state, active };
      // Touches the schedule, the state and every run, so that a row of the wrong shape fails here and not later.
      if (Number.isNaN(nextDueAt(stored) + nextDutyAt(stored, () => true) + row.leadMs)) throw new TypeError();
      this.#stored = stored;
      this.leadMs = row.leadMs;
      return row.claim && row.claim.at <= now ? withClaim(stored, row.claim) : stored;
    } catch {
      // The parser's own message is left out: it quotes the text, which may hold a header's value.
      throw new FormatError("A stored row is damaged. Register the subscription again, which keeps its history.");
    }
  }

  /** One transaction, with whatever else `alongside` writes. */
  save(snapshot: Snapshot, claim: Claim | null, alongside?: () => void): void {
    const stored = this.#stored;
    const { definition, state, active } = snapshot;
    this.#database.write(() => {
      // Whatever is there could not be read, and is being replaced.
      if (!stored) this.#database.all("DELETE FROM parts");
      if (definition !== stored?.definition) this.#put("definition", definition);
      this.#put("state", { state, claim, leadMs: this.leadMs } satisfies StateRow);
      for (const run of active) if (!stored?.active.includes(run)) this.#put(run.id, run);
      for (const { id } of stored?.active ?? []) {
        if (!active.some((run) => run.id === id)) this.#database.all("DELETE FROM parts WHERE name = ?", id);
      }
      alongside?.();
    });
    this.#stored = snapshot;
  }

  #put(name: string, value: unknown): void {
    const upsert = "INSERT INTO parts VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET json = excluded.json";
    this.#database.all(upsert, name, JSON.stringify(value));
  }
}
