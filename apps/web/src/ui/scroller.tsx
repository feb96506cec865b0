import { type ReactNode, type UIEvent, useLayoutEffect, useRef } from "react";
import "./scroller.css";

const NEAR_END = 24;

interface Props {
  readonly label: string;
  readonly id?: string;
  readonly role?: "tabpanel";
  /** Keeps to the end as more comes, unless the reader has scrolled away from it. */
  readonly follows?: boolean;
  readonly children: ReactNode;
}

export function Scroller({ label, follows = false, children, ...rest }: Props) {
  const element = useRef<HTMLElement>(null);
  const isAtEnd = useRef(true);
  const lastTop = useRef(0);

  useLayoutEffect(() => {
    if (follows && isAtEnd.current) element.current?.scrollTo({ top: element.current.scrollHeight });
  });

  function onScroll({ currentTarget: { scrollHeight, scrollTop, clientHeight } }: UIEvent): void {
    // More may have come since our own scroll, so only a move upwards is the reader's leaving.
    if (scrollHeight - scrollTop - clientHeight < NEAR_END) isAtEnd.current = true;
    else if (scrollTop < lastTop.current) isAtEnd.current = false;
    lastTop.current = scrollTop;
  }

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
    <section ref={element} className="scroller" aria-label={label} tabIndex={0} onScroll={onScroll} {...rest}>
      {children}
    </section>
  );
}
