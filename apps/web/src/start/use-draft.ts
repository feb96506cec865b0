import { useState } from "react";

/** Text that outlasts a reload, or a look at another page, for as long as the tab is open. */
export function useDraft(name: string): [text: string, setText: (text: string) => void] {
  const key = `attractor.draft.${name}`;
  const [text, setText] = useState(() => sessionStorage.getItem(key) ?? "");

  function change(next: string): void {
    setText(next);
    try {
      sessionStorage.setItem(key, next);
    } catch {
      // It is larger than the browser will store. An older draft must not come back in its place.
      sessionStorage.removeItem(key);
    }
  }

  return [text, change];
}
