import type { ExecResult } from "@attractor/agent";
import { clip, tailOf } from "@attractor/agent/internal";
import { stoppedAt, strictScript, withoutNotes } from "@attractor/agent/internal/shell";
import { fileName } from "../../workspace/run-folder/files.js";
import type { AuthorsResult, StageContext } from "../context/stage-context.js";
import { type CommandRole, namedValues } from "./context-variables.js";
import { valueForCommand, variablesForCommand } from "./secret-values.js";

/** A command as it is handed to bash. */
export interface PreparedCommand {
  readonly script: string;
  readonly env: Record<string, string>;
}

/**
 * Gives an author's command the strict rules, and the context values that it names. It throws if one of those cannot
 * be a variable.
 */
export function prepareCommand(stage: StageContext, command: string, role: CommandRole): PreparedCommand {
  const env = variablesForCommand(stage);
  const named = namedValues(command, role, {
    context: stage.context,
    variables: env,
    inherited: stage.shells.inherited,
    isAuthors: (key) => isAuthorsKey(stage, key),
    unmask: (key, name, text) => valueForCommand(stage, key, name, text),
  });
  for (const { name, text, problem } of named) {
    if (problem === undefined) continue;
    const path = stage.files.keep(`${fileName(name)}.value`, text);
    throw new Error(`the command cannot be given $${name}, as ${problem}. The value is in ${path}`);
  }
  const variables = { ...env, ...Object.fromEntries(named.map(({ name, text }) => [name, text])) };
  return { script: scriptOf(stage, command, role, variables), env: variables };
}

/** A command under the strict rules, unless its node does without them. */
export function scriptOf(stage: StageContext, command: string, role: CommandRole, variables = stage.variables): string {
  return stage.node.strictShell ? strictScript(command, { gate: role === "gate", variables }) : command;
}

function isAuthorsKey({ pipeline, trails, order, context }: StageContext, key: string): boolean {
  return [...pipeline.nodes.values()].some(({ id, type, outputKey }) => {
    if (outputKey === key) return true;
    const updates = type === "tool" ? trails.latest(id, order.cursor)?.outcome.contextUpdates : undefined;
    return updates !== undefined && Object.hasOwn(updates, key) && updates[key] === context.get(key);
  });
}

/** A command's result, with what the strict rules noted taken out of its error output. */
export interface CommandResult extends ExecResult {
  /** Where those rules or the sandbox stopped it, and what can be done, as sentences that follow another. Else it is empty. */
  readonly stop: string;
}

export function readResult({ hints = [], ...result }: AuthorsResult, role: CommandRole): CommandResult {
  const command = result.timedOut ? undefined : stoppedAt(result.stderr, result.exitCode);
  // At a gate this advice would disarm it, and the model that is to mend the failure reads it too.
  const advice = role === "gate" ? "" : " To go on past a failure, add `|| true` there, or set strict_shell=false.";
  const stop = command ? `It stopped where \`${clip(command, 200)}\` failed.${advice}` : "";
  return { ...result, stderr: withoutNotes(result.stderr), stop: [...hints, stop].join(" ").trim() };
}

const LIVE_INTERVAL_MS = 100;
const LIVE_LENGTH = 2000;

/** Samples a command's output for live views. The whole of it is in the logs. */
export function liveOutput(stage: StageContext): (stream: string, text: string) => void {
  let sentAt = Number.NEGATIVE_INFINITY;
  return (_stream, text) => {
    if (performance.now() - sentAt < LIVE_INTERVAL_MS) return;
    sentAt = performance.now();
    stage.showOutput(tailOf(text, LIVE_LENGTH));
  };
}
