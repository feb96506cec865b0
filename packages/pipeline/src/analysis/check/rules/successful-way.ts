import type { Move } from "../space/move.js";
import { firstWay, MOST_MARKS, movesOf, search, succeeds, type Way } from "../space/search.js";
import type { Evidence } from "./rule.js";

/** Carries one bit along a way. A move for which it gives undefined is not made. */
type Marker = (move: Move, marked: boolean) => boolean | undefined;

/** The shortest real way to success that ends marked; else whether it is certain that there is none. */
export function markedSuccess({ space, limit }: Evidence, marker: Marker): { way?: Way; certain: boolean } {
  const watched: string[] = [];

  /** The first bit is the marker's. Each further one says that a watched gate is unsatisfied. */
  function mark(move: Move, before: number): number | undefined {
    const marked = marker(move, (before & 1) === 1);
    if (marked === undefined) return undefined;
    let marks = (before & ~1) | Number(marked);
    for (const [gate, satisfied] of move.gates) {
      const bit = watched.includes(gate) ? 2 << watched.indexOf(gate) : 0;
      marks = satisfied ? marks & ~bit : marks | bit;
    }
    return marks;
  }
  const find = (suppose: boolean): Way | undefined =>
    firstWay(search(space.openings, { mark, suppose }), (way) => !limit.spend() || (way.marks === 1 && succeeds(way)));

  const way = find(false);
  if (limit.exhausted) return { certain: false };
  if (way || !space.supposes) return { way, certain: true };
  // A way that succeeds only because a gate was forgotten is ruled out by watching that gate.
  for (let supposed = find(true); supposed; supposed = find(true)) {
    const latest = new Map(movesOf(supposed).flatMap(({ gates }) => gates));
    const forgotten = [...latest].findLast(([, satisfied]) => !satisfied)?.[0];
    if (forgotten === undefined || limit.exhausted || watched.push(forgotten) >= MOST_MARKS) return { certain: false };
  }
  return { certain: true };
}
