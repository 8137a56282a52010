import { bytesToHex, hexToBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import type { PageQuery } from "../contract/api.ts";
import { DEFAULT_PAGE_SIZE } from "../contract/limits.ts";
import { ok, type Result, refuseField } from "../contract/problems.ts";
import type { Entry, ListingFilter } from "../objects/directory.ts";
import { everyDirectory, type Peers } from "../objects/peers.ts";

export interface Page<Item> {
  items: Item[];
  nextCursor: string | null;
}

export const BAD_CURSOR = refuseField("cursor", 'Must be the "nextCursor" of an earlier page of this list.');

/** Keys are ASCII. In hex, a cursor survives being pasted into a URL. */
export function cursorAfter(key: string): string {
  return bytesToHex(utf8ToBytes(key));
}

/** Pages through whatever `read` gives in the order of `keyOf`. `read` may give more than it is asked for. */
export async function pageOf<Item>(
  { cursor = "", limit = DEFAULT_PAGE_SIZE }: PageQuery,
  keyOf: (item: Item) => string,
  read: (after: string, count: number) => Promise<Item[]>,
): Promise<Result<Page<Item>>> {
  if (!/^([2-7][0-9a-f])*$/.test(cursor)) return BAD_CURSOR;
  const found = await read(new TextDecoder().decode(hexToBytes(cursor)), limit + 1);
  const items = found.sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1)).slice(0, limit);
  const last = items.at(-1);
  return ok({ items, nextCursor: last !== undefined && found.length > limit ? cursorAfter(keyOf(last)) : null });
}

export function pageOfEntries(peers: Peers, filter: ListingFilter, query: PageQuery): Promise<Result<Page<Entry>>> {
  const read = async (after: string, count: number): Promise<Entry[]> =>
    (await Promise.all(everyDirectory(peers).map((shard) => shard.entries(filter, after, count)))).flat();
  return pageOf(query, ({ key }: Entry) => key, read);
}
