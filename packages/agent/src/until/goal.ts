import type { ExecutionEnvironment } from "../environment/execution-environment.js";
import type { TurnResult } from "../journal/turn-result.js";
import type { Masker } from "../secrets/masker.js";
import { failureExcerpt } from "../text/failure-excerpt.js";

/** What shows that a task is done. */
export interface UntilGoal {
  /** A bash command that exits with 0. It stops at its first failure, in a pipe too. */
  readonly command?: string;
  /** How long the command may take. Default: an hour. */
  readonly commandTimeoutMs?: number;
  /** Text with which the model begins or ends a line of its last reply. */
  readonly marker?: string;
}

/** Whether a goal holds. `exitCode` and `output`, which is shortened, are the command's, if it ran. */
export interface UntilCheck {
  readonly met: boolean;
  readonly exitCode?: number;
  readonly output?: string;
}

const COMMAND_TIMEOUT_MS = 3_600_000;
const MAX_STREAM_CHARACTERS = 4000;
const WORD = /[\p{L}\p{N}]/u;
/** Words with which a sentence denies the marker, puts it off, or only talks about it. */
const DISOWNS =
  /\b(not|never|cannot|unable|yet|almost|nearly|partly|partially|will|would|should|shall|when|once|until|unless|if|before|say|saying)\b|n['’]t\b|['’]ll\b/i;
const SENTENCE_END = /[.!?](?:\s|$)/;

export function describeGoal({ command, marker }: UntilGoal): string {
  const ways = [
    command && `When you stop, this check is run, and it must pass without being weakened:\n${command}`,
    marker && `When the task is completely done, and not before, end your reply with this line:\n${marker}`,
  ];
  return ways.filter(Boolean).join("\n\n");
}

export async function checkGoal(
  { command, marker, commandTimeoutMs: timeoutMs = COMMAND_TIMEOUT_MS }: UntilGoal,
  turn: TurnResult,
  { environment, masker, signal }: { environment: ExecutionEnvironment; masker: Masker; signal?: AbortSignal },
): Promise<UntilCheck> {
  const isAnswered = turn.status === "completed" && !turn.doubt;
  if (marker?.trim() && isAnswered && says(turn.text, marker.trim())) return { met: true };
  if (!command?.trim()) return { met: false };
  const { stoppedAt, strictScript, withoutNotes } = await import("../shell/index.js");
  const script = strictScript(command, { gate: true, variables: {} });
  const {
    exitCode,
    timedOut,
    stdout,
    stderr,
    notes = [],
  } = await environment.execCommand(script, { timeoutMs, signal, maskOutput: () => masker.stream() });
  const stop = stoppedAt(stderr, exitCode);
  const output = [
    ...[stdout, withoutNotes(stderr)].map((text) => failureExcerpt(text.trim(), MAX_STREAM_CHARACTERS)),
    ...(exitCode === 0 ? [] : notes).map((note) => `[${note}]`),
    timedOut && `[It timed out after ${timeoutMs} ms.]`,
    stop && `[It stopped where \`${stop}\` failed. A check that begins with \`set +e +o pipefail\` would go on.]`,
  ]
    .filter(Boolean)
    .join("\n");
  return { met: exitCode === 0 && !timedOut, exitCode, output };
}

/** "I will say DONE when the tests pass" and "not DONE" do not say it. */
function says(reply: string, marker: string): boolean {
  const pieces = reply.split(marker);
  return pieces.slice(1).some((rest, index) => {
    const before = pieces[index]?.split("\n").at(-1) ?? "";
    const [after = ""] = rest.split("\n", 1);
    const inWord = (/\w$/.test(before) && /^\w/.test(marker)) || (/\w$/.test(marker) && /^\w/.test(after));
    // What follows a colon or a dash is a report, which may well hold such words.
    const sentence = `${before.split(SENTENCE_END).at(-1)} ${after.split(/[.!:;,—–]| - /, 1)[0]}`;
    const isQuestion = /^\W*\?/.test(after);
    return !inWord && !isQuestion && !DISOWNS.test(sentence) && !(WORD.test(before) && WORD.test(after));
  });
}
