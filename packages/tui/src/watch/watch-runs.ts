import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Runs } from "@attractor/pipeline";
import { RunError } from "@attractor/pipeline";
import { canvasFor, type Theme } from "../render/canvas.js";
import { Display } from "../terminal/display.js";
import { FullScreen } from "../terminal/full-screen.js";
import type { Terminal } from "../terminal/keyboard.js";
import { runReference } from "../views/summary.js";
import { Dashboard } from "./dashboard.js";
import { ListPage } from "./list-page.js";
import { RunPage } from "./run-page.js";
import { needsResume } from "./run-rows.js";

const POLL_MS = 250;
/** After a slow read it waits this many times as long, so that keys are still handled promptly. */
const IDLE_FACTOR = 20;

/** What to watch, and where. */
interface WatchOptions {
  readonly runs: Runs;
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
  const { runs, terminal, run, theme = "auto", env = {}, signal } = options;
  const display = new Display(terminal, new FullScreen(terminal.output));
  const dashboard = new Dashboard(runs, canvasFor(terminal.output, theme, env.COLORFGBG), display);
  const first = run === undefined ? undefined : new RunPage(dashboard, await runs.read(run));
  if (signal?.aborted) return;
  signal?.addEventListener("abort", dashboard.quit);
  try {
    await dashboard.open(new ListPage(dashboard));
    if (first) await dashboard.open(first);
    display.start(dashboard);
    // A read may take long, and quitting does not wait for it.
    await Promise.race([keepLoading(dashboard), once(dashboard.signal, "abort")]);
    if (dashboard.failure) throw dashboard.failure.error;
    const reminders = await Promise.all(Array.from(dashboard.reminders, (id) => reminderOf(runs, id)));
    display.print(reminders.flat());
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
    await dashboard.load();
    tookMs = performance.now() - began;
  }
}

async function reminderOf(runs: Runs, id: string): Promise<string[]> {
  try {
    const run = await runs.read((await runs.read(id)).rootId);
    return needsResume(run) ? [`Your answer is kept. To go on: attractor resume ${runReference(run)}`] : [];
  } catch (error) {
    if (error instanceof RunError && error.code === "not_found") return [];
    throw error;
  }
}
