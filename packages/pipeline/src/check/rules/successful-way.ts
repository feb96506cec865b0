import { firstWay, type SearchOptions, search, succeeds, type Way } from "../search.js";
import type { Evidence } from "./rule.js";

/** The shortest real way to success that ends marked; else whether it is certain that there is none. */
export function markedSuccess(
  { space, effort }: Evidence,
  mark: SearchOptions["mark"],
): { way?: Way; certain: boolean } {
  const find = (suppose: boolean): Way | undefined =>
    firstWay(search(space.openings, { mark, suppose }), (way) => !effort.spend() || (way.marked && succeeds(way)));
  const way = find(false);
  if (effort.exhausted) return { certain: false };
  return way ? { way, certain: true } : { certain: !space.supposes || !find(true) };
}
