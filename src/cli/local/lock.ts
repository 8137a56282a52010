/** SQLite's code for a database that another process has locked. */
const SQLITE_BUSY = 5;

/**
 * Locks a file, and gives the function that unlocks it; or null if another process holds it. SQLite is Node's only way
 * to the system's own locks, which end with their holder however that dies.
 */
export function tryLock(path: string): (() => void) | null {
  const database = new (loadSqlite().DatabaseSync)(path);
  try {
    database.exec("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE");
    return () => database.close();
  } catch (error) {
    database.close();
    if ((error as { errcode?: number }).errcode === SQLITE_BUSY) return null;
    throw error;
  }
}

/** Node 22 warns that the module is experimental, which a user can do nothing about. */
function loadSqlite(): typeof import("node:sqlite") {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  const sqlite = process.getBuiltinModule("node:sqlite");
  process.emitWarning = emitWarning;
  return sqlite;
}
