import { type DOMAttributes, type RefObject, useCallback, useEffect, useLayoutEffect, useRef, useState } from "react";
import type { Box } from "./drawing.js";
import { centreOf } from "./geometry.js";

/** A graph opens no smaller than its text can be read at, and no larger than looks natural. */
const OPENING_SCALE = { least: 0.8, most: 1.3 };
/** A graph that fits whole at this scale opens so, rather than with its last stage cut off. */
const LEAST_WHOLE_SCALE = 0.65;
const LARGEST_SCALE = 3;
/** A press that moves further than this, in pixels, is a drag and selects nothing. */
const CLICK_SLIP = 6;

interface Viewport {
  readonly scale: number;
  zoom(factor: number): void;
  fit(): void;
  /** Scrolls the graph, and never the page, until a part of it is in view. */
  reveal(part: Box): void;
  /** Handlers for the frame, by which a mouse pans it. */
  readonly dragging: DOMAttributes<HTMLElement>;
}

/** Zooming and panning. The frame is an ordinary scrolling element, so touch and scroll bars need no code. */
export function useViewport(frame: RefObject<HTMLElement | null>, box: Box): Viewport {
  const [room, setRoom] = useState({ width: 0, height: 0 });
  const [chosen, setChosen] = useState<number>();
  const fitting = Math.min(room.width / box.width, room.height / box.height, OPENING_SCALE.most);
  const scale = chosen ?? (fitting >= LEAST_WHOLE_SCALE ? fitting : OPENING_SCALE.least);
  /** The middle of the view before a zoom, as shares of the whole. */
  const middle = useRef<[number, number]>(undefined);

  useLayoutEffect(() => {
    const element = frame.current;
    if (!element) return;
    // With its scroll bars, so that their coming and going cannot change the scale.
    const measure = (): void => setRoom({ width: element.offsetWidth - 2, height: element.offsetHeight - 2 });
    const observer = new ResizeObserver(measure);
    measure();
    observer.observe(element);
    return () => observer.disconnect();
  }, [frame]);

  useLayoutEffect(() => {
    const element = frame.current;
    if (!element || !middle.current) return;
    const [across, down] = middle.current;
    middle.current = undefined;
    element.scrollLeft = across * box.width * scale - element.clientWidth / 2;
    element.scrollTop = down * box.height * scale - element.clientHeight / 2;
  }, [frame, box, scale]);

  const zoom = useCallback(
    (factor: number) => {
      if (!frame.current) return;
      const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight } = frame.current;
      middle.current = [(scrollLeft + clientWidth / 2) / scrollWidth, (scrollTop + clientHeight / 2) / scrollHeight];
      setChosen(Math.min(LARGEST_SCALE, Math.max(scale * factor, Math.min(fitting, OPENING_SCALE.least))));
    },
    [frame, scale, fitting],
  );

  useEffect(() => {
    const listening = new AbortController();
    const onWheel = (event: WheelEvent): void => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      zoom(Math.exp(-event.deltaY / 300));
    };
    // React's own wheel listeners are passive, and could not keep the whole page from zooming.
    frame.current?.addEventListener("wheel", onWheel, { passive: false, signal: listening.signal });
    return () => listening.abort();
  }, [frame, zoom]);

  function reveal(part: Box): void {
    const element = frame.current;
    if (!element) return;
    const [x, y] = centreOf(part);
    const left = (x - box.x) * scale - element.clientWidth / 2;
    const top = (y - box.y) * scale - element.clientHeight / 2;
    const isInView =
      Math.abs(left - element.scrollLeft) < (element.clientWidth - part.width * scale) / 2 &&
      Math.abs(top - element.scrollTop) < (element.clientHeight - part.height * scale) / 2;
    if (!isInView) element.scrollTo({ left, top });
  }

  const dragged = useRef(0);
  const dragging: Viewport["dragging"] = {
    onPointerDown() {
      dragged.current = 0;
    },
    onPointerMove({ pointerType, buttons, movementX, movementY }) {
      if (pointerType !== "mouse" || buttons !== 1) return;
      dragged.current += Math.hypot(movementX, movementY);
      frame.current?.scrollBy(-movementX, -movementY);
    },
    onClickCapture(event) {
      if (dragged.current > CLICK_SLIP) event.stopPropagation();
    },
  };

  return { scale, zoom, fit: () => setChosen(fitting), reveal, dragging };
}
