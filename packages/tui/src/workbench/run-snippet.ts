import { mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ExecResult } from "@attractor/agent";
import type { SessionHost } from "../chat/session-host.js";
import { fileNames, retarget, type Snippet } from "./snippet.js";
import { partsOf } from "./workbench.js";

const TIME_LIMIT_S = 30;
/** The limit counts what a process reserves, and Node 26 reserves over half of this to start. */
const MEMORY_LIMIT_MB = 1024;

const PYTHON_TESTS =
  'if python3 -c "import pytest" 2>/dev/null; then python3 -u -m pytest -q --tb=short -p no:cacheprovider test_snippet.py; ' +
  "else python3 -u -m unittest test_snippet; fi";

/** A line of a stack trace that lies in Node itself. */
const NODE_FRAME = /^ +at [^\n]{0,200}\bnode:[\w/]+:\d+:\d+\)?\n/gm;

interface SnippetRun {
  readonly output: string;
  readonly durationMs: number;
  /** Why it did not succeed. */
  readonly failure?: string;
  /** The line that the failure points at. */
  readonly place?: { readonly part: "code" | "tests"; readonly line: number };
}

interface RunOptions {
  readonly part: "code" | "tests";
  /** The width that output may have. Test runners draw their rules to it. */
  readonly columns: number;
  readonly createSandbox: SessionHost["createSandbox"];
  readonly signal: AbortSignal;
  onOutput(text: string): void;
}

/** Runs a snippet or its tests in a sandbox that can write only to a folder of its own. */
export async function runSnippet(
  snippet: Snippet,
  { part, columns, createSandbox, signal, onOutput }: RunOptions,
): Promise<SnippetRun> {
  const isPython = snippet.language === "python";
  const names = fileNames(isPython ? "python" : "javascript");
  const folder = await realpath(await mkdtemp(join(tmpdir(), "attractor-run-")));
  try {
    for (const [index, [, text]] of partsOf(snippet).entries()) {
      await writeFile(
        join(folder, index === 0 ? names.code : names.tests),
        isPython ? text : await asJavaScript(text, snippet),
      );
    }
    const script = part === "code" ? `node ${names.code}` : `node --test-reporter=spec ${names.tests}`;
    const command = !isPython ? script : part === "code" ? `python3 -u ${names.code}` : PYTHON_TESTS;
    const sandbox = await createSandbox(folder, { memoryMb: MEMORY_LIMIT_MB });
    const result = await sandbox
      .execCommand(`exec 2>&1; export COLUMNS=${columns}; ${command}`, {
        timeoutMs: TIME_LIMIT_S * 1000,
        signal,
        onOutput: (_, text) => onOutput(text),
      })
      .finally(() => sandbox.cleanup());
    signal.throwIfAborted();
    const output = (result.stdout + result.stderr)
      .replaceAll(`file://${folder}/`, "")
      .replaceAll(`${folder}/`, "")
      .replace(NODE_FRAME, "");
    const failure = failureOf(result, part);
    return { output, durationMs: result.durationMs, failure, place: failure ? placeIn(output, isPython) : undefined };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Types are blanked out and no line moves, so the line in a stack trace is the line that the user sees. */
async function asJavaScript(text: string, { language }: Snippet): Promise<string> {
  const source = retarget(text, language, "snippet", "snippet.js");
  if (language === "javascript") return source;
  const { transform } = await import("sucrase");
  return transform(source, {
    transforms: language === "tsx" ? ["typescript", "jsx"] : ["typescript"],
    disableESTransforms: true,
  }).code;
}

function failureOf({ exitCode, timedOut, stdout }: ExecResult, part: RunOptions["part"]): string | undefined {
  if (timedOut) return `It was stopped after ${TIME_LIMIT_S} seconds.`;
  if (part === "tests" && /^(Ran 0 tests|no tests ran|ℹ tests 0$)/m.test(stdout)) return "No tests were found.";
  if (exitCode === 0) return undefined;
  if (/MemoryError|out of memory|allocation failed|failed to allocate/i.test(stdout))
    return `It needed more than its ${MEMORY_LIMIT_MB} MB of memory.`;
  return part === "tests" ? "The tests failed." : `It failed with exit status ${exitCode}.`;
}

/** The innermost frame in our files: Python prints it last, and Node first. Node's "test at" line is not a frame. */
function placeIn(output: string, isPython: boolean): SnippetRun["place"] {
  const frames = [...output.matchAll(/(?<!test at |\w)(test_)?snippet(\.test)?\.(?:py|js)(?:", line |:)(\d+)/g)];
  const [, prefix, suffix, line] = frames.at(isPython ? -1 : 0) ?? [];
  return line === undefined ? undefined : { part: prefix || suffix ? "tests" : "code", line: Number(line) };
}
