import { type KeyboardEvent, type ReactNode, useId } from "react";
import { Scroller } from "./scroller.js";
import "./tabs.css";

interface Tab {
  readonly id: string;
  readonly label: string;
  readonly view: ReactNode;
  /** The panel keeps to its end as it grows. */
  readonly follows?: boolean;
}

interface Props {
  readonly label: string;
  readonly tabs: readonly (Tab | false)[];
  /** If there is no such tab, the first is shown. */
  readonly selected: string | undefined;
  readonly onSelect: (id: string) => void;
}

export function Tabs({ label, tabs: given, selected, onSelect }: Props) {
  const prefix = useId();
  const tabs = given.filter((tab) => tab !== false);
  const current = tabs.find(({ id }) => id === selected) ?? tabs[0];
  if (!current) return null;

  function onKeyDown(event: KeyboardEvent, index: number): void {
    const moves: Record<string, number> = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 };
    const move = moves[event.key];
    const next = move !== undefined && tabs.at(move % tabs.length);
    if (!next) return;
    event.preventDefault();
    onSelect(next.id);
    document.getElementById(prefix + next.id)?.focus();
  }

  return (
    <>
      <div role="tablist" aria-label={label} className="tabs">
        {tabs.map((tab, index) => (
          <button
            key={tab.id}
            id={prefix + tab.id}
            type="button"
            role="tab"
            aria-selected={tab === current}
            aria-controls={prefix}
            tabIndex={tab === current ? 0 : -1}
            onClick={() => onSelect(tab.id)}
            onKeyDown={(event) => onKeyDown(event, index)}
          >
            {tab.label}
          </button>
        ))}
      </div>
      <Scroller key={current.id} id={prefix} role="tabpanel" label={current.label} follows={current.follows}>
        {current.view}
      </Scroller>
    </>
  );
}
