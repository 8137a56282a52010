/** The dashboard's. Names go in the query: static hosting normalises a path, which would change an id with a slash. */
export const PAGES = { list: "/", subscription: "/subscription", edit: "/edit", new: "/new" } as const;
