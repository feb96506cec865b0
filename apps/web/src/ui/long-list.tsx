import { type ReactNode, useState } from "react";
import { Button } from "./button.js";
import "./long-list.css";

const PAGE = 150;

interface Props<Item> {
  readonly items: readonly Item[];
  readonly className?: string;
  /** The end that is shown first. */
  readonly from?: "start" | "end";
  readonly children: (item: Item, index: number) => ReactNode;
}

/** A list that draws a page of its items and offers the rest, so that thousands cost no more than a few. */
export function LongList<Item>({ items, className = "", from = "end", children }: Props<Item>) {
  const [shown, setShown] = useState(PAGE);
  const hidden = Math.max(0, items.length - shown);
  const first = from === "end" ? hidden : 0;
  const more = hidden > 0 && (
    <div className="long-list-more">
      <Button kind="quiet" onClick={() => setShown(shown * 3)}>
        Show {from === "end" ? "earlier" : "more"} ({hidden.toLocaleString("en")} hidden)
      </Button>
    </div>
  );
  return (
    <>
      {from === "end" && more}
      <ol className={`bare-list ${className}`}>
        {items.slice(first, first + shown).map((item, index) => children(item, first + index))}
      </ol>
      {from === "start" && more}
    </>
  );
}
