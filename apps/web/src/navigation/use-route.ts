import { useEffect, useMemo, useSyncExternalStore } from "react";
import { linkTo, parseRoute, type Route } from "./route.js";

function subscribe(onChange: () => void): () => void {
  addEventListener("hashchange", onChange);
  return () => removeEventListener("hashchange", onChange);
}

export function useRoute(): Route {
  const fragment = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => parseRoute(fragment), [fragment]);
}

export function navigate(route: Route): void {
  location.hash = linkTo(route);
}

/** Changes the address and adds nothing to the history, so that Back leaves the page. */
export function amend(route: Route): void {
  location.replace(linkTo(route));
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Attractor`;
  }, [title]);
}
