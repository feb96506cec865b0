import { join } from "node:path";
import { suspectedSecrets } from "@attractor/agent/internal";
import { describe, expect, it } from "vitest";
import { calls, createScratch, done, reports, textOf, tool } from "../../../test/scratch.js";
import { projectMemory, readRun } from "../../index.js";

const LESSON = "The parser's fixtures are rebuilt by make fixtures.";
const ONE_STAGE = 'memory=true work [prompt="Extend the parser"] start -> work -> exit';
const isExtraction = (request) => textOf(request).includes("You keep the notebook");
const notes = (...texts) => JSON.stringify({ entries: texts.map((text) => ({ kind: "discovery", text })) });

/** A scratch whose model is `work` in a stage and `extract` as the extractor. */
async function remembering({ files = {}, work = () => done(), extract = () => notes(LESSON) } = {}) {
  const scratch = await createScratch(files, (asked) => (isExtraction(asked.request) ? extract : work)(asked));
  const memory = () => projectMemory(scratch.store, scratch.cwd);
  return {
    ...scratch,
    memory,
    know: (text, verified = true) => memory().add({ kind: "fix", text, verified, runId: "r", node: "n" }),
    texts: () =>
      memory()
        .list()
        .map(({ text }) => text),
    extractions: () => scratch.client.requests.filter(isExtraction),
    warnings: () => scratch.eventsOf("warning").map(({ message }) => message),
  };
}

describe("learning", () => {
  it("tells a later stage what an earlier one learned, once, and counts the extractor's cost", async () => {
    const scratch = await remembering();
    const body = 'memory=true a [prompt="Extend the parser"] b [prompt="Test the parser"] start -> a -> b -> exit';
    const { runId, costUsd } = await scratch.run(body, { roles: { extractor: "claude-sonnet-4-5" } });
    expect(scratch.prompt(2)).toContain(`(discovery, unverified) ${LESSON}`);
    expect(scratch.memory().list()).toMatchObject([{ text: LESSON, runId, node: "a" }]);
    expect(scratch.extractions().map(({ model }) => model)).toEqual(["claude-sonnet-4-5", "claude-sonnet-4-5"]);
    expect(costUsd).toBeCloseTo(2 * (0.00015 + 0.00045), 8);
    expect(readRun(scratch.store, runId).stages[1].costUsd).toBeCloseTo(costUsd / 2, 8);
  });

  it("shows the extractor the stage's task once", async () => {
    const scratch = await remembering();
    await scratch.run('memory=true a [prompt="Extend the parser"] start -> a -> exit');
    expect(scratch.prompt(1).match(/Extend the parser/g)).toHaveLength(1);
  });

  it.each([
    ["", {}, 0],
    ["", { memory: true }, 1],
    ["memory=true", { memory: false }, 0],
    ["memory=true", { simulate: true }, 0],
  ])("with %j and %j records %i", async (attribute, options, count) => {
    const scratch = await remembering();
    await scratch.run(`${attribute} work [prompt="Work"] start -> work -> exit`, options);
    const tools = scratch.client.requests[0]?.tools.filter(({ name }) => name === "recall") ?? [];
    expect([scratch.texts().length, tools.length]).toEqual([count, count]);
  });

  it.each([
    ["fails", "", () => reports("fail", { notes: "Fixed it" })],
    [
      "changes a protected file",
      "protect=kept",
      ({ turn }) => (turn ? done() : calls("shell", { command: "rm kept" })),
    ],
    ["fails its checks", "verify_command=false, verify_retries=0", () => done()],
  ])("records nothing of a stage that %s", async (_, attributes, work) => {
    const scratch = await remembering({ files: { kept: "" }, work });
    const { status } = await scratch.run(`${ONE_STAGE} work [${attributes}]`);
    expect([status, scratch.extractions()]).toEqual(["fail", []]);
  });

  it("marks an entry verified by its stage's checks, and not by the stage's own word", async () => {
    const work = () => reports("success", { context_updates: { "verification.status": "passed" } });
    const scratch = await remembering({ work });
    await scratch.run(ONE_STAGE);
    expect(scratch.memory().list()).toMatchObject([{ verified: false }]);
    await scratch.run(`${ONE_STAGE} work [verify_command=true]`);
    expect(scratch.memory().list()).toMatchObject([{ verified: true }]);
  });

  it("learns from the model that took over, and not from the one whose claims failed", async () => {
    const work = ({ request, turn }) => {
      if (request.model === "claude-haiku-4-5") return done("A false claim.");
      return turn ? done("A true claim.") : calls("shell", { command: "touch made" });
    };
    const scratch = await remembering({ work });
    await scratch.run(`${ONE_STAGE} work [verify_files=made, verify_retries=0, escalation_model="claude-sonnet-4-5"]`);
    expect(textOf(scratch.extractions()[0])).toContain("A true claim.");
    expect(textOf(scratch.extractions()[0])).not.toContain("A false claim.");
  });

  it.each([
    ["Sure! I noted it.", /could not be read/, {}],
    ['{"entries": [{"kind": "rumour"}]}', /could not be read/, {}],
    [{ text: notes(LESSON), finishReason: "length" }, /truncated/, {}],
    [{ error: { status: 401, message: "Bad key" } }, /Bad key/, {}],
    [notes(LESSON), /the limit is/, { maxCostUsd: 0.0001 }],
  ])("only warns when the extractor gives %j", async (reply, warning, options) => {
    const scratch = await remembering({ extract: () => reply });
    const { status } = await scratch.run(ONE_STAGE, options);
    expect([status, scratch.texts(), scratch.warnings()]).toEqual(["success", [], [expect.stringMatching(warning)]]);
  });

  it("reads a fenced reply, and replaces only an entry that the extractor was shown", async () => {
    const entries = [
      { kind: "Fix", text: "Use\n## bison 3", replaces: 1 },
      { kind: "decision", text: "Keep tabs", replaces: 2 },
    ];
    const scratch = await remembering({
      extract: () => `Here {now}:\n\`\`\`json\n${JSON.stringify({ entries })}\n\`\`\``,
    });
    scratch.know("The parser needs yacc", false);
    scratch.know("Releases go out monthly", false);
    await scratch.run(ONE_STAGE);
    expect(scratch.texts()).toEqual(["Keep tabs", "Use ## bison 3", "Releases go out monthly"]);
  });

  it("neither shows the extractor a secret nor stores one", async () => {
    const scratch = await remembering({
      files: { "local.env": "DB_PASSWORD=correcthorse\n" },
      work: ({ turn }) =>
        turn ? done("I used correcthorse and opensesame.") : calls("shell", { command: "cat local.env" }),
      extract: () =>
        notes("Log in with correcthorse", "Say opensesame", `Use ghp_${"a1".repeat(18)}`, "Set DB_PASSWORD"),
    });
    await scratch.run(ONE_STAGE, { env: { PATH: process.env.PATH, OPENAI_API_KEY: "opensesame" } });
    expect(textOf(scratch.extractions()[0])).toMatch(
      /DB_PASSWORD=\[secret:local.env:DB_PASSWORD\].*I used \[secret:\S+ and \[secret:OPENAI_API_KEY\]/s,
    );
    expect(scratch.texts()).toEqual(["Set DB_PASSWORD"]);
  });

  it.each([
    ["postgres://app:pa55@db/x", ["pa55"]],
    ['{"apiKey": "abc def ghi"}', ["abc def ghi"]],
    ["the admin password is hunter22.", ["hunter22"]],
    ["Authorization: Bearer abcdefghijk1", ["abcdefghijk1"]],
    ["const token = nextToken(); password: string; token=lexer.next() api_key=$MY_KEY max_tokens=100000", []],
    ["The token expires hourly, and Basic authentication is off", []],
  ])("finds in %s the secrets %j", (text, secrets) => expect(suspectedSecrets(text)).toEqual(secrets));

  it("goes on after an interruption with the same prompt, and pays and stores once", async () => {
    let stop = new AbortController();
    const hangOnce = (reply) => {
      let hung = false;
      return () => {
        if (hung) return reply;
        hung = true;
        stop.abort();
        return new Promise(() => undefined);
      };
    };
    const scratch = await remembering({ work: hangOnce(done()), extract: hangOnce(notes(LESSON)) });
    scratch.know("The parser is generated");
    const run = await scratch.run(ONE_STAGE, { signal: stop.signal });
    scratch.memory().forgetAll();
    stop = new AbortController();
    expect((await scratch.resume(run, { signal: stop.signal })).status).toBe("cancelled");
    const { status, costUsd } = await scratch.resume(run);
    expect(scratch.prompt(1)).toContain("The parser is generated");
    expect([status, scratch.client.requests.length, scratch.texts()]).toEqual(["success", 4, [LESSON]]);
    expect(costUsd).toBeCloseTo(0.0003, 8);
  });
});

describe("recalling", () => {
  it("gives a stage the entries that bear on it, within the budget, and the rest by the tool", async () => {
    const work = ({ turn }) => (turn ? done() : calls("recall", { query: 'release" OR (' }));
    const scratch = await remembering({ work, extract: () => notes() });
    for (const text of [
      "Releases go out monthly",
      "EADDRINUSE means a stale server",
      `The parser ${"is slow ".repeat(50)}`,
    ])
      scratch.know(text);
    const body = `${tool("t", "echo EADDRINUSE; false")} fix [prompt="Mend the parser"]
      start -> t t -> fix [condition="outcome=fail"] t -> exit fix -> exit`;
    await scratch.run(body, { memory: true, memoryTokens: 100 });
    expect(scratch.prompt(0)).toContain("(fix, verified) EADDRINUSE means");
    expect(scratch.prompt(0)).not.toMatch(/monthly|is slow/);
    expect(scratch.prompt(1)).toContain("Releases go out monthly");
    expect(scratch.warnings()).toEqual([]);
  });

  it("has one memory for a subfolder, a worktree and a child pipeline in a branch's copy", async () => {
    let count = 0;
    const files = { "sub/child.dot": 'digraph { work [prompt="Work"] start -> work -> exit }' };
    const scratch = await remembering({ files, extract: () => notes(`Lesson ${++count}`) });
    scratch.commit();
    const branches = `memory=true fan [shape=component, workspace=merge] join [shape=tripleoctagon] ${tool("b", "true")}
      a [shape=house, stack.child_dotfile="child.dot"] start -> fan -> {a b} -> join -> exit`;
    const { worktree } = await scratch.run(branches, { cwd: join(scratch.cwd, "sub"), worktree: true });
    await scratch.run(ONE_STAGE, { cwd: join(worktree.directory, "sub") });
    expect(scratch.texts()).toEqual(["Lesson 2", "Lesson 1"]);
    expect(projectMemory(scratch.store, scratch.root).list()).toEqual([]);
  });
});
