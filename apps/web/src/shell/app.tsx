import { WifiOff } from "lucide-react";
import { useEffect, useRef, useSyncExternalStore } from "react";
import { token } from "../api/login.js";
import { isReachable } from "../api/request.js";
import type { Route } from "../navigation/route.js";
import { useRoute } from "../navigation/use-route.js";
import { RunPage } from "../run/run-page.js";
import { RunsPage } from "../runs/runs-page.js";
import { StartPage } from "../start/start-page.js";
import { FaultBoundary } from "./fault-boundary.js";
import { LoginPage } from "./login-page.js";
import { NotFound } from "./not-found.js";
import { TopBar } from "./top-bar.js";
import "./shell.css";

export function App() {
  const route = useRoute();
  const isLoggedIn = useSyncExternalStore(token.subscribe, token.get) !== undefined;
  const isConnected = useSyncExternalStore(isReachable.subscribe, isReachable.get);
  const place = route.page === "run" ? `run ${route.id}` : route.page;
  const main = useRef<HTMLElement>(null);
  const lastPlace = useRef(place);

  // A new page begins at its top, for the eye and for the keyboard.
  useEffect(() => {
    if (place === lastPlace.current) return;
    lastPlace.current = place;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [place]);

  return (
    <>
      <TopBar page={route.page} isLoggedIn={isLoggedIn} />
      <div role="status" className="offline" data-tone="heed">
        {isLoggedIn && !isConnected && (
          <p>
            <WifiOff size={15} /> Reconnecting to the server. What you see may be out of date.
          </p>
        )}
      </div>
      <main ref={main} tabIndex={-1}>
        <FaultBoundary key={place}>{isLoggedIn ? <Page route={route} /> : <LoginPage />}</FaultBoundary>
      </main>
    </>
  );
}

function Page({ route }: { route: Route }) {
  switch (route.page) {
    case "runs":
      return <RunsPage filter={route.filter} number={route.number} />;
    case "run":
      return <RunPage route={route} />;
    case "start":
      return <StartPage from={route.from} />;
    case "unknown":
      return <NotFound reason="The dashboard has no page at this address." />;
  }
}
