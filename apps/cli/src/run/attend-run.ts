import type { Config } from "@attractor/config";
import { givenOptions, runServices } from "@attractor/host";
import type { ResumeOptions, Run, RunEvent } from "@attractor/pipeline";
import type { Store } from "@attractor/store";
import { painterFor } from "@attractor/tui/text";
import {
  liveView,
  type ProgressView,
  plainView,
  printDiagnostics,
  summary,
  terminalPerson,
} from "@attractor/tui/views";
import type { RunFlags } from "../flags/run-flags.js";
import { logRunEvent } from "../settings/log.js";
import { logFor, warn, warnOfWaiting } from "../settings/read-settings.js";
import { ExitStatus } from "../terminal/errors.js";
import { watchInterruption } from "../terminal/interruption.js";
import { printJson } from "../terminal/print.js";
import { detach, releaseForeground, takeDetachedMark } from "./detach.js";

const EXIT_STATUSES = {
  success: ExitStatus.success,
  fail: ExitStatus.failed,
  paused: ExitStatus.paused,
  cancelled: ExitStatus.interrupted,
} as const;

type Begin = (options: ResumeOptions & { readonly store: Store }) => Promise<Run>;

/** Begins a run in one of the three ways, shows it, and ends with its summary and its exit status. */
export async function attendRun(store: Store, config: Config, flags: RunFlags, begin: Begin): Promise<void> {
  const inBackground = takeDetachedMark();
  if (flags.detach && !inBackground) return detach(flags.json ?? false);

  const local = { ...runServices(config, warn), store, keepAwake: true };
  return showRun(config, flags, (options) => begin({ ...options, ...local }), inBackground);
}

/** Shows a run, wherever it is running, to its end. */
export async function showRun(
  config: Config,
  flags: RunFlags,
  begin: (options: ResumeOptions) => Promise<Pick<Run, "diagnostics" | "result">>,
  inBackground = false,
): Promise<void> {
  warnOfWaiting(config);
  const log = logFor(config);
  const interruption = watchInterruption();
  const view = viewFor(flags);
  const onEvent = (event: RunEvent): void => {
    // A moment later, so that the foreground also shows the warnings with which the run begins.
    if (inBackground && (event.type === "run_started" || event.type === "run_resumed"))
      queueMicrotask(() => releaseForeground(event));
    logRunEvent(log, event);
    if (flags.json) printJson(event);
    view.show(event);
  };
  try {
    const { signal } = interruption;
    const person = terminalPerson({ input: process.stdin, output: process.stderr }, view, signal);
    const run = await begin({ ...givenOptions(config, flags), ...person, signal, onEvent });
    printDiagnostics(
      run.diagnostics.filter(({ severity }) => severity !== "info"),
      process.stderr,
    );
    const result = await run.result;
    view.close();
    const stream = flags.json ? process.stderr : process.stdout;
    stream.write(`\n${summary(result, { paint: painterFor(stream) })}\n`);
    process.exitCode = EXIT_STATUSES[result.status];
  } finally {
    view.close();
    interruption.release();
  }
}

function viewFor({ json }: RunFlags): ProgressView {
  const { stderr } = process;
  if (json) return plainView(stderr, ({ type }) => type === "warning");
  return stderr.isTTY && process.env.TERM !== "dumb" ? liveView(stderr) : plainView(stderr);
}
