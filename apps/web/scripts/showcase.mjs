// A run that is worth a picture: examples/fix-a-bug, with two reviews side by side. Only the model is scripted.
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { scriptedModel } from "../../../examples/fix-a-bug/scripted-model.mjs";
import { startScriptedServer } from "../../../packages/llm/dist/testing/index.js";
import { serve } from "../test/serve.mjs";

export const PIPELINE = `digraph FixABug {
  goal = "Make median() correct, so that the project's tests pass"
  auto_status = true
  rankdir = LR
  ranksep = 0.3
  nodesep = 0.55

  start [shape=circle]
  exit  [shape=circle]

  implement [prompt="Reach this goal: $goal"]
  test      [shape=parallelogram, tool_command="node --test", goal_gate=true, retry_target=fix]
  fix       [prompt="The tests fail. Find the cause in the source, and mend it."]
  review    [shape=component]
  logic     [prompt="Review the logic of the change."]
  style     [prompt="Review the style of the change."]
  ship      [shape=hexagon, prompt="Keep this change?"]

  start -> implement -> test
  test -> review [condition="outcome=success", label="pass"]
  test -> fix    [condition="outcome=fail", label="fail"]
  fix -> test
  review -> {logic style} -> ship
  ship -> exit [label="Keep"]
}`;

const call = (text, name, args) => ({ text, toolCalls: [{ name, arguments: args }] });
const read = (text, file_path) => call(text, "read_file", { file_path });
const EDGE_CASES = `node -e 'import("./src/median.js").then((m) => console.log(m.median([9, 100]), m.median([])))'`;

const REVIEWS = {
  style: [read("", "src/median.js"), "It reads well, and matches the code around it."],
  logic: [
    read("I will read the change, and then try the cases that the tests leave out.", "src/median.js"),
    read("", "test/median.test.js"),
    call(
      "Both bugs are mended:\n\n- `sort()` now compares by **value**, so 9 comes before 100.\n- An even count gives the mean of its two middle values.\n\nNo test has an empty list.",
      "shell",
      { command: EDGE_CASES },
    ),
    call("An empty list gives `NaN`. I will see whether any caller can pass one.", "grep", { pattern: "median\\(" }),
    "No caller does. The logic is right.",
  ],
};

/** Serves a scratch project. The review of the logic holds its last reply back until `finishReview` is called. */
export async function startShowcase() {
  const scratch = mkdtempSync(join(tmpdir(), "attractor-showcase-"));
  const cwd = join(scratch, "statistics");
  cpSync(new URL("../../../examples/fix-a-bug/project", import.meta.url), cwd, { recursive: true });
  let finishReview;
  const finished = new Promise((resolve) => {
    finishReview = resolve;
  });

  const provider = await startScriptedServer(async (context) => {
    const prompt = context.request.messages.find(({ role }) => role === "user").content[0].text;
    const review = REVIEWS[/the stage "(\w+)"/.exec(prompt)[1]];
    if (review) await (context.turn === REVIEWS.logic.length - 1 ? finished : sleep(700));
    const reply = review?.[context.turn] ?? (await scriptedModel(context, 700));
    const usage = { inputTokens: 5200 + 900 * context.turn, outputTokens: 240 };
    return { ...(typeof reply === "string" ? { text: reply } : reply), usage };
  });
  const env = { PATH: process.env.PATH, HOME: scratch, ATTRACTOR_HOME: join(scratch, "home"), ...provider.env };
  const server = await serve({ cwd, env });

  async function close() {
    await Promise.all([server.kill(), provider.close()]);
    rmSync(scratch, { recursive: true, force: true });
  }
  return { server, finishReview, close };
}
