import { setTimeout as sleep } from "node:timers/promises";
import { RunError } from "@attractor/pipeline";
import { rootOf } from "@attractor/pipeline/internal";
import { canvasFor, type Theme } from "../render/canvas.js";
import { Display } from "../terminal/display.js";
import { FullScreen } from "../terminal/full-screen.js";
import type { Terminal } from "../terminal/keyboard.js";
import { Dashboard } from "./dashboard.js";
import { ListPage } from "./list-page.js";
import { RunPage } from "./run-page.js";
import { needsResume } from "./run-rows.js";
import type { WatchedService } from "./watched-service.js";

const POLL_MS = 250;
/** After a slow read of the store it waits this many times as long, so that keys are still handled promptly. */
const IDLE_FACTOR = 20;

/** What to watch, and where. */
export interface WatchOptions {
  readonly service: WatchedService;
  readonly terminal: Terminal;
  /** The run to open first: an id, the start of one, or `last`. */
  readonly run?: string;
  /** Default: `auto`. */
  readonly theme?: Theme;
  /** Where `COLORFGBG` is read. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** Ends it as `q` does. */
  readonly signal?: AbortSignal;
}

/** Shows runs on a terminal until the user quits. It runs nothing itself, so quitting stops no run. */
export async function watchRuns(options: WatchOptions): Promise<void> {
  const { service, terminal, run, theme = "auto", env = {}, signal } = options;
  const display = new Display(terminal, new FullScreen(terminal.output));
  const dashboard = new Dashboard(service, canvasFor(terminal.output, theme, env.COLORFGBG), display);
  const first = run === undefined ? undefined : new RunPage(dashboard, run);
  if (signal?.aborted) return;
  signal?.addEventListener("abort", dashboard.quit);
  try {
    dashboard.open(new ListPage(dashboard));
    if (first) dashboard.open(first);
    display.start(dashboard);
    await keepLoading(dashboard);
    if (dashboard.failure) throw dashboard.failure.error;
    display.print([...dashboard.reminders].flatMap((id) => reminderOf(service, rootOf(id))));
  } finally {
    signal?.removeEventListener("abort", dashboard.quit);
    dashboard.quit();
    display.stop();
  }
}

async function keepLoading(dashboard: Dashboard): Promise<void> {
  const { signal } = dashboard;
  const wait = (ms: number): Promise<boolean> => sleep(ms, true, { signal }).catch(() => false);
  for (let tookMs = 0; await wait(Math.min(Math.max(POLL_MS, IDLE_FACTOR * tookMs), IDLE_FACTOR * POLL_MS)); ) {
    const began = performance.now();
    dashboard.load();
    tookMs = performance.now() - began;
  }
}

function reminderOf(service: WatchedService, id: string): string[] {
  try {
    return needsResume(service.runs.report(id)) ? [`Your answer is kept. To go on: attractor resume ${id}`] : [];
  } catch (error) {
    if (error instanceof RunError && error.code === "not_found") return [];
    throw error;
  }
}
