import "./shell.css";
import { WifiOff } from "lucide-react";
import { Component, type ReactNode, useEffect, useRef, useSyncExternalStore } from "react";
import { token } from "../api/login.js";
import { isReachable } from "../api/request.js";
import { type Route, useRoute } from "../navigation/route.js";
import { RunPage } from "../run/run-page.js";
import { RunsPage } from "../runs/runs-page.js";
import { StartPage } from "../start/start-page.js";
import { NotFound } from "../ui/not-found.js";
import { ErrorNotice } from "../ui/notice.js";
import { asError } from "../ui/use-action.js";
import { LoginPage } from "./login-page.js";
import { TopBar } from "./top-bar.js";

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
      <div role="status" className="offline" data-tone="warning">
        {isLoggedIn && !isConnected && (
          <p>
            <WifiOff size={15} /> Reconnecting to the server. What you see may be out of date.
          </p>
        )}
      </div>
      <main ref={main} tabIndex={-1}>
        <ErrorBoundary key={place}>{isLoggedIn ? <Page route={route} /> : <LoginPage />}</ErrorBoundary>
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

/** Says that a page could not be drawn, where React would leave the window blank. */
class ErrorBoundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(thrown: unknown): { error: Error } {
    return { error: new Error(`This page could not be drawn. No run is affected. ${asError(thrown).message}`) };
  }

  override render(): ReactNode {
    return this.state.error ? <ErrorNotice error={this.state.error} /> : this.props.children;
  }
}
