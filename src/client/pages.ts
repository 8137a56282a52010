/**
 * Follows `nextCursor` through a list, one request a page.
 *
 * @example
 * for await (const page of pages((cursor) => belfry.listSubscriptions({ cursor }))) console.log(page.broken);
 */
export async function* pages<Page extends { nextCursor: string | null }>(
  load: (cursor: string | undefined) => Promise<Page>,
  start?: string,
): AsyncGenerator<Page> {
  let cursor = start;
  do {
    const page = await load(cursor);
    yield page;
    cursor = page.nextCursor ?? undefined;
  } while (cursor !== undefined);
}
