/**
 * Orders everything that the roots lead to so that every step goes forward, except those that close a loop. Of two
 * siblings, the one that `next` lists first comes first. This is reverse postorder, without recursion.
 */
export function inFlowOrder<T>(roots: Iterable<T>, next: (item: T) => readonly T[]): T[] {
  const finished: T[] = [];
  const seen = new Set<T>();
  const stack: { item: T; remaining: T[] }[] = [];

  function enter(item: T): void {
    if (seen.has(item)) return;
    seen.add(item);
    stack.push({ item, remaining: [...next(item)] });
  }

  for (const root of roots) {
    enter(root);
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const following = top.remaining.pop();
      if (following !== undefined) {
        enter(following);
        continue;
      }
      finished.push(top.item);
      stack.pop();
    }
  }
  return finished.reverse();
}
