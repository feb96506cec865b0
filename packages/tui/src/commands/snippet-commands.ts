import { existsSync } from "node:fs";
import { basename, dirname, join, parse } from "node:path";
import { analyzeCode } from "@attractor/agent";
import { codeLanguageOf, describeAnalysis } from "@attractor/agent/internal";
import { counted } from "../text/format.js";
import { harmless } from "../text/harmless.js";
import { hang } from "../text/width.js";
import { EXTENSIONS, fileNames, retarget, type Snippet } from "../workbench/snippet.js";
import { isSnippetName } from "../workbench/snippet-store.js";
import { currentSnippet, loadSnippet, showSnippet } from "../workbench/workbench.js";
import { fenced } from "../workbench/write-snippet.js";
import type { Command, CommandContext, Invocation } from "./command.js";
import { readUserFile, userPath, writeUserFiles } from "./user-files.js";

const PYTHON_MODULE = /^[\p{L}_][\p{L}\p{N}_]*$/u;

const onSnippet = {
  group: "Workbench",
  usage: "[name|file]",
  takesPath: true,
  words: ({ workbench }: CommandContext) => workbench.saved.names(),
} as const;

export const snippetCommands: readonly Command[] = [
  { ...onSnippet, name: "show", summary: "Show the code, with line numbers", anytime: true, run: show },
  { ...onSnippet, name: "explain", summary: "Have the code explained", run: explain },
  { ...onSnippet, name: "analyze", summary: "List functions, complexity and problems", anytime: true, run: analyze },
  {
    ...onSnippet,
    name: "save",
    usage: "<name|file>",
    summary: "Keep the code as a named snippet, or in a file",
    run: save,
  },
  { ...onSnippet, name: "load", usage: "<name|file>", summary: "Put a snippet or a file on the workbench", run: load },
  {
    name: "snippets",
    usage: "[delete <name>]",
    group: "Workbench",
    summary: "List the named snippets, or delete one",
    run: snippets,
  },
];

/** The snippet or the file that the argument names, or else what is on the workbench. */
async function named(invocation: Invocation): Promise<Snippet> {
  const { argument, workbench } = invocation;
  if (!argument) return currentSnippet(workbench);
  if (isSnippetName(argument)) {
    const snippet = workbench.saved.get(argument);
    if (snippet) return snippet;
    throw new Error(`There is no snippet "${argument}". /snippets lists them.`);
  }
  const path = userPath(argument, invocation);
  const code = await readUserFile(path);
  const language = codeLanguageOf(path);
  if (language) return { language, code };
  throw new Error(`${argument} is not Python, JavaScript or TypeScript, by its name.`);
}

async function show(invocation: Invocation): Promise<void> {
  const { argument, transcript } = invocation;
  showSnippet(
    await named(invocation),
    transcript,
    argument && !isSnippetName(argument) ? basename(argument) : undefined,
  );
}

async function explain(invocation: Invocation): Promise<void> {
  const task = "Explain this code: what it is for, how it works step by step, and where it may surprise.";
  const { language, code } = await named(invocation);
  await invocation.conversation.askWithoutTools(`${task}\n\n${fenced({ language, code })}`, invocation.signal, {
    shown: true,
  });
}

async function analyze(invocation: Invocation): Promise<void> {
  const { code, language } = await named(invocation);
  const { paint, width } = invocation.transcript.canvas;
  const lines = harmless(describeAnalysis(await analyzeCode(code, language))).split("\n");
  const heading = (line: string): string =>
    paint(line.startsWith("Syntax") ? "red" : line.startsWith("Problems") ? "yellow" : "bold", line);
  invocation.transcript.block(
    lines.flatMap((line, index) =>
      line.startsWith(" ") ? hang("    ", line.trim(), width) : hang("  ", index === 0 ? line : heading(line), width),
    ),
  );
}

async function save(invocation: Invocation): Promise<void> {
  const { argument, workbench, dialogs, transcript } = invocation;
  const snippet = currentSnippet(workbench);
  const { language, code, tests } = snippet;
  if (!argument) throw new Error(`Give a name or a file, such as /save parser or /save parser.${EXTENSIONS[language]}`);
  if (isSnippetName(argument)) {
    if (workbench.saved.get(argument) && !(await dialogs.confirm(`Replace the snippet ${argument}?`, "Replace")))
      return;
    workbench.saved.put(argument, snippet);
    return transcript.say("success", `Kept as ${argument}. In any session: /load ${argument}`);
  }
  const path = userPath(argument, invocation);
  const { name, ext } = parse(path);
  if (tests && language === "python" && !PYTHON_MODULE.test(name))
    throw new Error(`Python cannot import "${name}", so its tests would not run. Use letters, digits and _.`);
  const files = new Map([[path, code]]);
  // TypeScript imports a module by the name that it will have once it is compiled.
  if (tests)
    files.set(testsBeside(path, snippet), retarget(tests, language, "snippet", name + ext.replace(/tsx?$/, "js")));
  if (await writeUserFiles(files, invocation))
    transcript.say("success", `Wrote ${[...files.keys()].map((file) => basename(file)).join(" and ")}`);
}

function testsBeside(path: string, { language }: Snippet): string {
  const { name, ext } = parse(path);
  return join(dirname(path), fileNames(language, name, ext.slice(1) || undefined).tests);
}

async function load(invocation: Invocation): Promise<void> {
  const { argument, workbench, transcript } = invocation;
  if (!argument) throw new Error("Give a snippet's name or a file. /snippets lists the names.");
  let snippet = await named(invocation);
  const path = userPath(argument, invocation);
  const testsPath = testsBeside(path, snippet);
  if (!isSnippetName(argument) && existsSync(testsPath)) {
    const module = snippet.language === "python" ? "snippet.py" : "snippet.js";
    snippet = {
      ...snippet,
      tests: retarget(await readUserFile(testsPath), snippet.language, parse(path).name, module),
    };
  }
  const errors = await loadSnippet(snippet, workbench);
  transcript.say("success", `Loaded ${argument}: ${describe(snippet)}. /show shows it.`);
  if (errors.length > 0) transcript.say("error", `${errors.join("\n")}\n/fix has it mended.`);
}

function snippets({ argument, workbench: { saved }, transcript }: Invocation): void {
  const doomed = /^delete\s+(.+)$/.exec(argument)?.[1];
  if (doomed) {
    saved.delete(doomed);
    transcript.say("success", `Deleted ${doomed}.`);
  } else if (argument) throw new Error("Use /snippets, or /snippets delete <name>.");
  else if (saved.names().length === 0) transcript.say("info", "There are no snippets yet. /save <name> keeps one.");
  else
    transcript.list(
      "Snippets",
      saved.names().map((name) => [name, describe(saved.get(name))]),
    );
}

function describe(snippet: Snippet | undefined): string {
  if (!snippet) return "empty";
  return `${counted(snippet.code.trimEnd().split("\n").length, "line")} of ${snippet.language}${snippet.tests ? ", with tests" : ""}`;
}
