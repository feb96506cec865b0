import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { eventually, isRunning } from "../../../../test/machine.js";
import { createScratch, tool, until } from "../../test/scratch.js";

const contextOf = ({ runDir }) => JSON.parse(readFileSync(join(runDir, "checkpoint.json"), "utf8")).context;

describe("a tool node", () => {
  it("puts its output, errors and status in the context, on failure too", async () => {
    const result = await (await createScratch()).run(
      `${tool("a", "echo ' out '; echo oops >&2; exit 3")} start -> a -> exit`,
    );
    expect(result).toMatchObject({
      status: "fail",
      reason: "a failed: the command exited with status 3: oops",
      failedOutput: "out\noops",
    });
    expect(contextOf(result)).toMatchObject({ "tool.output": "out", "tool.stderr": "oops", "tool.exit_code": 3 });
  });

  it("keeps a verdict that follows 120 KB of output, and the whole log", async () => {
    const result = await (await createScratch()).run(`${tool("a", "seq 25000; echo VERDICT")} start -> a -> exit`);
    expect(contextOf(result)["tool.output"]).toMatch(/25000\nVERDICT$/);
    expect(readFileSync(join(result.runDir, "a/attempt-1/stdout.log"), "utf8")).toMatch(/^1\n2\n.*VERDICT\n$/s);
  });

  it("gets the goal and variables as text, the user's tokens, and no provider's key", async () => {
    const scratch = await createScratch();
    const goal = `it's "$(touch oops)" $&`;
    const env = { PATH: process.env.PATH, GH_TOKEN: "mine", ANTHROPIC_API_KEY: "secret" };
    const command = 'printf "%s|" "$goal" "$name" "$GH_TOKEN" "$ANTHROPIC_API_KEY" "$(cat)" > out';
    await scratch.run(`${tool("a", command)} start -> a -> exit`, { goal, variables: { name: "`x`" }, env });
    expect(scratch.read("out")).toBe(`${goal}|\`x\`|mine|||`);
  });

  it("fails at its timeout", async () => {
    const result = await (await createScratch()).run(`${tool("a", "sleep 60", "timeout=100ms")} start -> a -> exit`);
    expect(result.reason).toMatch(/timed out after 0.1 s/);
  });

  it("leaves a background child to later stages, and ends it with the run", async () => {
    const scratch = await createScratch();
    const result = await scratch.run(
      `${tool("a", "sleep 60 & echo $! > pid")}${tool("b", "kill -0 $(cat pid)")} start -> a -> b -> exit`,
    );
    expect(result.status).toBe("success");
    await vi.waitFor(() => expect(isRunning(scratch.read("pid"))).toBe(false), eventually);
  });
});

describe("a status file", () => {
  const routes =
    'start -> a a -> x [condition="outcome=needs_work"] a -> y [condition="preferred_label=Left"] a -> exit [condition="outcome=success && preferred_label=\\"\\""] x -> exit y -> exit';
  const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");

  it.each([
    ['{"outcome": "success"}', "success", "start a exit"],
    ['\uFEFF{\r\n "Status": " Succeeded "\r\n}\r\n', "success", "start a exit"],
    [utf16('{"outcome": "Needs Work"}'), "success", "start a x exit"],
    ['{"outcome": "success", "preferred_next_label": "left", "notes": null}', "success", "start a y exit"],
    ['{"outcome": "FAILED"}', "fail", "start a"],
    ['{"outcome": "splendid"}', "fail", "start a"],
    ['{"notes": "no outcome"}', "fail", "start a"],
    ['{"outcome": "success"', "fail", "start a"],
    ["[]", "fail", "start a"],
    ["", "fail", "start a"],
  ])("that holds %s ends the run as %s", async (content, status, walked) => {
    const scratch = await createScratch({ report: content });
    expect(
      await scratch.run(
        `${tool("a", 'cp report "$ATTRACTOR_STATUS_FILE"')}${tool("x", "true")}${tool("y", "true")}${routes}`,
      ),
    ).toMatchObject({ status, walked });
  });

  it("does not excuse a command that exits 1, nor reach the next attempt", async () => {
    const write = (outcome) => `echo '{"outcome": "${outcome}"}' > "$ATTRACTOR_STATUS_FILE"`;
    const scratch = await createScratch();
    expect((await scratch.run(`${tool("a", `${write("success")}; exit 1`)} start -> a -> exit`)).status).toBe("fail");
    const once = `test -f seen || { touch seen; ${write("fail")}; }`;
    expect((await scratch.run(`${tool("a", once, "max_retries=1")} start -> a -> exit`)).status).toBe("success");
  });
});

describe("an interrupted tool node", () => {
  async function interrupted(more) {
    const scratch = await createScratch();
    const run = await scratch.start(
      `${tool("a", "echo x >> log; test -f hung || { touch hung; sleep 60; }", more)} start -> a -> exit`,
    );
    await until(() => scratch.has("hung"));
    run.cancel();
    return { scratch, first: await run.result };
  }

  it("runs again", async () => {
    const { scratch, first } = await interrupted("");
    expect(first.status).toBe("cancelled");
    expect(await scratch.resume(first)).toMatchObject({ status: "success", walked: "start a exit" });
    expect(scratch.read("log")).toBe("x\nx\n");
  });

  it.each([
    ["rerun", "success", "x\nx\n"],
    ["skip", "success", "x\n"],
    ["fail", "fail", "x\n"],
  ])("asks first if it is not idempotent, and can be told to %s", async (answer, status, log) => {
    const { scratch, first } = await interrupted("idempotent=false, max_retries=1");
    expect(await scratch.resume(first, { autoApprove: true })).toMatchObject({
      status: "paused",
      pauses: [{ cause: "question", node: "a" }],
    });
    expect((await scratch.resume(first, { answers: { a: answer } })).status).toBe(status);
    expect(scratch.read("log")).toBe(log);
  });
});
