import type { Config } from "@attractor/config";
import { type AgentOffer, givenOptions, runServices } from "@attractor/host/runs";
import type { Interviewer, ResumeOptions, RunEvent, RunReport, Runs, StartedRun } from "@attractor/pipeline";
import { painterFor } from "@attractor/tui/text";
import {
  liveView,
  type ProgressView,
  plainView,
  printDiagnostics,
  runReference,
  summary,
  terminalPerson,
} from "@attractor/tui/views";
import type { RunFlags } from "../flags/run-flags.js";
import { logRunEvent } from "../settings/log.js";
import { logFor, readSettings, warn, warnOfWaiting } from "../settings/read-settings.js";
import { ExitStatus } from "../terminal/errors.js";
import { interruptibly } from "../terminal/interruption.js";
import { printJson } from "../terminal/print.js";
import { announceDetached, detach, releaseForeground, takeDetachedMark } from "./detach.js";

const EXIT_STATUSES = {
  success: ExitStatus.success,
  fail: ExitStatus.failed,
  paused: ExitStatus.paused,
  cancelled: ExitStatus.interrupted,
} as const;

export type Begin = (options: ResumeOptions) => Promise<StartedRun>;

/** The events of a run that goes on in the middle of a `for_each`, from which its view knows the items. */
type Earlier = AsyncIterable<RunEvent> | undefined;

/** The settings of the project that a stored run works in. The folder of one on Temporal may be another machine's. */
export function settingsOfRun({ cwd, worktree, remote }: RunReport, flags: RunFlags): Config {
  return readSettings({ workspace: remote ? undefined : (worktree?.repository ?? cwd), flags });
}

/** The options for going on with a stored run. A pause prints only the domain that is missing, so the flag adds to the run's. */
export function continuing({ allowDomains: earlier = [] }: RunReport, options: ResumeOptions): ResumeOptions {
  const { allowDomains: given } = options;
  return { ...options, allowDomains: given && [...new Set([...earlier, ...given])] };
}

/** Launches a run in this process, or with `--detach` in one of its own. */
export async function launchHere(config: Config, flags: RunFlags, begin: Begin, earlier?: Earlier): Promise<void> {
  const inBackground = takeDetachedMark();
  if (flags.detach && !inBackground) return detach(flags.json ?? false);
  const withServices: Begin = (options) => {
    const offer = options.interviewer && offerThrough(options.interviewer, options.signal);
    return begin({ ...options, ...runServices(config, warn, offer), keepAwake: true });
  };
  return showRun(config, flags, withServices, earlier, inBackground);
}

function offerThrough(interviewer: Interviewer, signal = new AbortController().signal): AgentOffer {
  return async (agents) => {
    const options = agents.map(({ name, definition, login }, index) => ({
      key: String(index + 1),
      label: `${definition.title ?? name} (--agent ${name})${login === "none" ? ", with no login found" : ""}`,
    }));
    const text = "No provider's key is set. Shall one of your own agents do the work?";
    const question = { id: "agent", type: "multiple_choice", text, stage: "", serial: 0 } as const;
    const answer = await interviewer.ask({ ...question, options: [...options, { key: "N", label: "No" }] }, signal);
    const typed = "skipped" in answer ? undefined : answer.value.trim();
    return agents.find(({ name }, index) => typed === name || typed === String(index + 1))?.name;
  };
}

/** Launches a run on workers, which have their own keys and tools, and go on when this process ends. */
export async function launchOnWorkers(
  runs: Runs,
  config: Config,
  flags: RunFlags,
  begin: Begin,
  earlier?: Earlier,
): Promise<void> {
  if (!flags.detach) return showRun(config, flags, begin, earlier);
  warnOfWaiting(config);
  const options = { ...givenOptions(config, flags), waitForWorker: false };
  const { id, opening } = await begin(options);
  announceDetached(opening, flags.json ?? false, "at the workers", runReference(await runs.read(id)));
}

async function showRun(
  config: Config,
  flags: RunFlags,
  begin: Begin,
  earlier: Earlier,
  inBackground = false,
): Promise<void> {
  warnOfWaiting(config);
  const log = logFor(config);

  const view = viewFor(flags);
  const onEvent = (event: RunEvent): void => {
    // A moment later, so that the foreground also shows the warnings with which the run begins.
    if (inBackground && (event.type === "run_started" || event.type === "run_resumed"))
      queueMicrotask(() => releaseForeground(event));
    logRunEvent(log, event);
    if (flags.json) printJson(event);
    view.show(event);
  };
  await interruptibly(async (signal) => {
    if (earlier) await view.recall(earlier);
    const person = terminalPerson({ input: process.stdin, output: process.stderr }, view, signal);
    const run = await begin({ ...givenOptions(config, flags), ...person, signal, onEvent });
    printDiagnostics(
      run.diagnostics.filter(({ severity }) => severity !== "info"),
      process.stderr,
    );
    const result = await run.follow();
    view.close();
    const stream = flags.json ? process.stderr : process.stdout;
    stream.write(`\n${summary(result, { paint: painterFor(stream) })}\n`);
    process.exitCode = EXIT_STATUSES[result.status];
  }).finally(() => view.close());
}

function viewFor({ json }: RunFlags): ProgressView {
  const { stderr } = process;
  if (json) return plainView(stderr, ({ type }) => type === "warning");
  return stderr.isTTY && process.env.TERM !== "dumb" ? liveView(stderr) : plainView(stderr);
}
