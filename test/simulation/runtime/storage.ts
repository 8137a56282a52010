import { DatabaseSync } from "node:sqlite";

const TABLES = "SELECT name FROM sqlite_master WHERE type = 'table'";

/** One object's SQLite database, in memory. */
export class Storage {
  #database = new DatabaseSync(":memory:");
  #statements = new Map();

  sql(query, ...params) {
    let statement = this.#statements.get(query);
    if (!statement) {
      statement = this.#database.prepare(query);
      this.#statements.set(query, statement);
    }
    return statement.all(...params);
  }

  /** For the oracle, to which a table that has not been made is an empty one. */
  rows(table, condition = "true", ...params) {
    const exists = this.sql(`${TABLES} AND name = ?`, table).length > 0;
    return exists ? this.sql(`SELECT * FROM ${table} WHERE ${condition}`, ...params) : [];
  }

  get rowsWritten() {
    return this.sql("SELECT total_changes() AS total")[0].total;
  }

  transaction(work) {
    this.begin();
    try {
      const value = work();
      this.sql("RELEASE work");
      return value;
    } catch (error) {
      this.rollBack();
      throw error;
    }
  }

  begin() {
    this.sql("SAVEPOINT work");
  }

  rollBack() {
    this.sql("ROLLBACK TO work");
    this.sql("RELEASE work");
  }

  dropTables() {
    for (const { name } of this.sql(TABLES)) this.#database.exec(`DROP TABLE ${name}`);
  }

  close() {
    this.#database.close();
  }
}
