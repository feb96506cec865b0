import { text } from "node:stream/consumers";
import {
  diffSession,
  LocalExecutionEnvironment,
  type Session,
  SnapshotError,
  type UntilCheck,
  workUntil,
} from "@attractor/agent";
import type { Config } from "@attractor/config";
import { commandVariables } from "@attractor/host";
import { type Store, StoreError } from "@attractor/store";
import {
  checkLine,
  closingLines,
  outcomeOfGoal,
  outcomeOfTurn,
  type SessionOutcome,
  sessionProgress,
} from "@attractor/tui/session";
import type { SessionFlags } from "../flags/session-flags.js";
import { ExitStatus, UsageError } from "../terminal/errors.js";
import { interruptibly } from "../terminal/interruption.js";
import { note, print, printJson } from "../terminal/print.js";

type Outcome = SessionOutcome & { readonly text: string; readonly iterations?: number };

const EXIT_STATUSES: Readonly<Record<SessionOutcome["status"], number>> = {
  success: ExitStatus.success,
  fail: ExitStatus.failed,
  paused: ExitStatus.paused,
  interrupted: ExitStatus.interrupted,
};

/** Works on the prompt, or else on the session's last input, with nobody to ask. It closes the session and reports. */
export async function runHeadless(session: Session, store: Store, config: Config, flags: SessionFlags): Promise<void> {
  const progress = sessionProgress(process.stderr);
  let refusals = 0;
  session.subscribe(flags.json ? printJson : progress.show);
  session.subscribe(({ type }) => {
    if (type === "tool_call_refused") refusals++;
  });
  const onCheck = (check: UntilCheck, iteration: number): void => {
    const stamp = { sessionId: session.id, timestamp: Date.now() };
    if (!check.met) progress.flush();
    if (flags.json) printJson({ type: "until_check", iteration, ...check, ...stamp });
    else note(...checkLine(check, iteration));
  };

  await interruptibly(async (signal) => {
    try {
      const outcome = await work(session, config, flags, signal, onCheck).catch(asFailure);
      await session.close();
      process.exitCode = EXIT_STATUSES[outcome.status];
      const { resumeWith: _resumeWith, ...result } = outcome;
      if (flags.json) printJson({ type: "result", sessionId: session.id, ...result, ...session.spend, refusals });
      else report(outcome, session, refusals, await changedBy(session, store));
    } finally {
      await session.close();
      await session.environment.cleanup();
    }
  });
}

async function work(
  session: Session,
  config: Config,
  { prompt, until: command, untilMarker: marker, maxIterations, sandbox }: SessionFlags,
  signal: AbortSignal,
  onCheck: (check: UntilCheck, iteration: number) => void,
): Promise<Outcome> {
  if (command === undefined && marker === undefined) {
    const turn = await (prompt === undefined ? session.resume({ signal }) : session.submit(prompt, { signal }));
    return { ...outcomeOfTurn(turn), text: turn.text };
  }
  // The check runs what the model wrote, so it runs where the model's commands do, unless the sandbox is off.
  const { workingDirectory } = session.environment;
  const environment =
    sandbox === "off"
      ? new LocalExecutionEnvironment({ workingDirectory, env: commandVariables(config), envPolicy: "all" })
      : undefined;
  try {
    const result = await workUntil(session, { prompt, command, marker, maxIterations, environment, signal, onCheck });
    return { ...outcomeOfGoal(result), text: result.turn.text, iterations: result.iterations };
  } finally {
    await environment?.cleanup();
  }
}

/** A full disk is no longer a refusal to start, once work has begun. */
function asFailure(error: unknown): Outcome {
  if (!(error instanceof StoreError)) throw error;
  return { status: "fail", reason: error.message, resumeWith: "", text: "" };
}

/** The work is done, so a history that cannot be read only goes unmentioned. */
async function changedBy({ id }: Session, store: Store): Promise<readonly string[]> {
  try {
    return (await diffSession(store, id)).paths;
  } catch (error) {
    if (error instanceof SnapshotError || error instanceof StoreError) return [];
    throw error;
  }
}

function report(outcome: Outcome, session: Session, refusals: number, changed: readonly string[]): void {
  const { text, status } = outcome;
  // After a pause or an interruption the last text is a remark on the way, not a result.
  if (text.trim() && (status === "success" || status === "fail")) print(text.trimEnd());
  for (const line of closingLines(outcome, session, refusals, changed)) note(...line);
}

/** Stdin is read only on request, because a pipe that is inherited and never closed would hang the agent. */
export async function readPrompt(flag: string): Promise<string> {
  if (flag !== "-") return flag;
  const prompt = await text(process.stdin);
  if (prompt.trim() === "") throw new UsageError("-p - reads the prompt from stdin, which was empty.");
  return prompt;
}
