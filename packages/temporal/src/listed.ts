const MOST_NAMED = 10;

/** Paths for a message: the first few, and how many more there are. */
export function listed(paths: readonly string[]): string {
  const more = paths.length > MOST_NAMED ? ` and ${paths.length - MOST_NAMED} more` : "";
  return paths.slice(0, MOST_NAMED).join(", ") + more;
}
