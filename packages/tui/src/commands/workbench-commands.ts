import { languageFor } from "../workbench/guess-language.js";
import { fileNames, type Snippet } from "../workbench/snippet.js";
import { currentSnippet, loadSnippet, showSnippet } from "../workbench/workbench.js";
import { MAX_REPAIRS, type SnippetRequest, writeSnippet } from "../workbench/write-snippet.js";
import type { Command, Invocation } from "./command.js";
import { execute, run } from "./run-code.js";

const group = "Workbench";
const ASKS_FOR_TESTS =
  /--tests?\b|\b(?:with|and|plus|include|including|add) (?:(?!no |without )\w+ ){0,3}(?:unit ?|py)?tests?\b/i;

export const workbenchCommands: readonly Command[] = [
  {
    name: "generate",
    usage: "<description>",
    group,
    summary: 'Write a function or a class; add "with tests" for tests',
    run: generate,
  },
  {
    name: "edit",
    usage: "[tests|change]",
    group,
    summary: "Open the code in your editor, or have it changed",
    run: edit,
  },
  { name: "run", usage: "[code]", group, summary: "Run the code, or the code given, in the sandbox", run },
  { name: "test", group, summary: "Run its tests, writing them first if it has none", run: test },
  { name: "fix", usage: "[hint]", group, summary: "Have the last failure mended", run: fix },
];

/** Has code written, puts it on the workbench and shows it. False unless it is sound. */
async function generateSnippet(
  request: SnippetRequest,
  { conversation, transcript, workbench, signal }: Invocation,
): Promise<boolean> {
  const written = await writeSnippet(
    request,
    (prompt) => conversation.askWithoutTools(prompt, signal, { shown: false }),
    ([problem]) => transcript.say("info", `Repairing: ${problem}`),
  );
  if (!written) return false;
  const { snippet, problems } = written;
  await loadSnippet(snippet, workbench);
  showSnippet(snippet, transcript);
  if (problems.length > 0)
    transcript.say("error", `Still wrong after ${MAX_REPAIRS} repairs:\n${problems.join("\n")}\nTry /fix or /edit.`);
  else transcript.say("success", "The syntax is sound. Next: /run, /test, /edit, /explain or /save.");
  return problems.length === 0;
}

async function generate(invocation: Invocation): Promise<void> {
  const { argument, conversation } = invocation;
  if (!argument) throw new Error("Say what to write, such as: /generate a function that parses ISO dates, with tests");
  const language = languageFor(argument, conversation.session.environment.workingDirectory);
  await generateSnippet(
    { task: `Write this: ${argument}`, language, wantsTests: ASKS_FOR_TESTS.test(argument) },
    invocation,
  );
}

function revise(
  task: string,
  base: Snippet,
  invocation: Invocation,
  wantsTests = base.tests !== undefined,
): Promise<boolean> {
  return generateSnippet({ task, base, language: base.language, wantsTests }, invocation);
}

async function edit(invocation: Invocation): Promise<void> {
  const { argument, workbench, transcript, editText } = invocation;
  const base = currentSnippet(workbench);
  if (argument && argument !== "tests") {
    await revise(
      `Change this code: ${argument}`,
      base,
      invocation,
      base.tests !== undefined || ASKS_FOR_TESTS.test(argument),
    );
    return;
  }
  const part = argument ? "tests" : "code";
  const text = await editText(fileNames(base.language)[part], base[part] ?? "");
  if (text === (base[part] ?? "")) return transcript.say("info", "Nothing was changed.");
  const errors = await loadSnippet({ ...base, [part]: text }, workbench);
  showSnippet(currentSnippet(workbench), transcript);
  if (errors.length > 0) transcript.say("error", `${errors.join("\n")}\n/fix has it mended.`);
}

async function test(invocation: Invocation): Promise<void> {
  const { workbench } = invocation;
  const base = currentSnippet(workbench);
  const request = {
    task: "Write tests for this code.",
    base,
    language: base.language,
    wantsTests: true,
    keepsCode: true,
  };
  if (base.tests || (await generateSnippet(request, invocation)))
    await execute(currentSnippet(workbench), "tests", invocation);
}

async function fix(invocation: Invocation): Promise<void> {
  const { argument, workbench } = invocation;
  if (!workbench.failure) throw new Error("Nothing has failed. /run or /test first, or say what to change with /edit.");
  const { snippet, report } = workbench.failure;
  const task = `Mend this code. Change a test only if the test is wrong. ${argument}`.trimEnd();
  await revise(`${task}\n\nIt failed like this:\n${report}`, snippet, invocation);
}
