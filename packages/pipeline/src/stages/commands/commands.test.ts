// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are shell scripts
import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { calls, createScratch, reports, textOf, tool } from "../../../test/scratch.js";

const alone = (command, more) => `${tool("a", command, more)} start -> a -> exit`;
const done = (text, more) => ({ text, ...reports("success", more) });
const count = (text, part) => text.split(part).length - 1;

describe("the strict shell", () => {
  it("says which command stopped a tool node, and how to go on", async () => {
    const scratch = await createScratch();
    const result = await scratch.run(alone("test -f missing | tail -5\ntouch after"));
    expect(result.reason).toMatch(/status 1\. It stopped where `test -f missing` failed\..*strict_shell=false/);
    expect(result.failedOutput).toBeUndefined();
    expect(scratch.has("after")).toBe(false);
  });

  it.each([alone("false | cat", "goal_gate=true"), 'a [type=verify, verify_command="false | cat"] start -> a -> exit'])(
    "does not advise disarming a gate: %s",
    async (source) => {
      const { reason } = await (await createScratch()).run(source);
      expect(reason).toContain("It stopped where `false` failed.");
      expect(reason).not.toMatch(/\|\| true|strict_shell/);
    },
  );

  it("is stricter for a goal gate, and can be turned off on a node or the graph", async () => {
    const scratch = await createScratch();
    const statusOf = async (source) => (await scratch.run(source)).status;
    expect(await statusOf(alone("false && true\ntrue"))).toBe("success");
    expect(await statusOf(alone("false && true\ntrue", "goal_gate=true"))).toBe("fail");
    expect(await statusOf(alone("false | cat", "goal_gate=true, strict_shell=false"))).toBe("success");
    expect(await statusOf(`strict_shell=false\n${alone("false | cat")}`)).toBe("success");
    expect(await statusOf(`strict_shell=false\n${alone("false | cat", "strict_shell=true")}`)).toBe("fail");
  });

  it("holds for a hook, and for a check that a model wrote", async () => {
    const scratch = await createScratch({}, ({ turn }) =>
      turn ? done("Done.") : calls("shell", { command: "touch made" }),
    );
    const checks = 'verify_command="false | cat", verify_as=model, verify_retries=0';
    const result = await scratch.run(`a [prompt="Go", "tool_hooks.pre"="false | cat", ${checks}] start -> a -> exit`);
    expect(scratch.has("made")).toBe(false);
    expect(result.reason).toMatch(/did not pass its checks.*It stopped where `false` failed/s);
  });
});

describe("a context value", () => {
  async function after(updates, command, more = "") {
    const scratch = await createScratch({}, () => done("Done.", { context_updates: updates }));
    const source = `vars="declared=mine"\n work [prompt="Go"]\n${tool("a", command, more)} start -> work -> a -> exit`;
    const result = await scratch.run(source, { env: { PATH: process.env.PATH, inherited: "mine" } });
    return { ...result, scratch };
  }

  it("reaches a command that names it, whole and as text", async () => {
    const file = `a "b" $(touch oops)\n${"x".repeat(100_000)}`;
    const command = 'printf %s "$file" > out; echo "$review_score" > score; env > all';
    const { scratch } = await after({ file, "review.score": 9, unnamed: "1" }, command);
    expect(scratch.read("out")).toBe(file);
    expect(scratch.read("score")).toBe("9\n");
    expect(scratch.read("all")).not.toContain("unnamed");
    expect(scratch.has("oops")).toBe(false);
  });

  it("from an output_key lacks the blank lines around a reply", async () => {
    const scratch = await createScratch({}, () => "\n\n  a b.txt \n");
    const show = tool("a", 'printf %s "$file" > out');
    await scratch.run(`pick [shape=tab, prompt="Go", output_key=file]\n${show} start -> pick -> a -> exit`);
    expect(scratch.read("out")).toBe("  a b.txt");
  });

  it("from a model sets nothing that another gives, or that decides how a gate runs", async () => {
    const names = "declared inherited goal own fallback BASH_ENV NODE_OPTIONS LD_PRELOAD PAGER SKIP http_proxy".split(
      " ",
    );
    const updates = Object.fromEntries(names.map((name) => [name, "theirs"]));
    const read = names.map((name) => (name === "fallback" ? "${fallback:-mine}" : `$${name}`));
    const { scratch } = await after(updates, `true || own=1; echo ${read.join(" ")} > out`, "goal_gate=true");
    expect(scratch.read("out")).toBe("mine mine mine cat\n");
  });

  it("under an output_key may be in capitals or be changed, and still controls no program", async () => {
    const scratch = await createScratch();
    const keys = ["FILE", "name", "BASH_ENV"];
    const setters = keys.map((key) => tool(`set_${key}`, "echo a/b", `output_key=${key}`)).join("");
    const reader = tool("a", 'name=$(basename "$name"); echo "$FILE|$name|$BASH_ENV" > out');
    await scratch.run(`${setters}${reader} start -> ${keys.map((key) => `set_${key}`).join(" -> ")} -> a -> exit`);
    expect(scratch.read("out")).toBe("a/b|b|\n");
  });

  it("that is too large is refused, with a file that holds it", async () => {
    const big = "é".repeat(70_000);
    const { reason } = await after({ big }, 'echo "$big"');
    expect(reason).toMatch(/cannot be given \$big, as its 140000 bytes/);
    expect(readFileSync(/The value is in (\S+)/.exec(reason)[1], "utf8")).toBe(big);
  });

  it("is computed with only if it is a number", async () => {
    expect((await after({ n: 2 }, "[[ $n -gt 1 ]]")).status).toBe("success");
    const { reason, scratch } = await after({ n: "a[$(touch oops)]" }, "echo $((n + 1))");
    expect(reason).toContain("it is no number");
    expect(scratch.has("oops")).toBe(false);
  });
});

describe("a stage that a failure leads to", () => {
  const noisy = "seq 90000; echo AssertionError: $((40 + 2)) is not 5; seq -f 'Warning: old call %g' 40000; exit 1";
  const confined = { permissions: "auto", sandbox: "auto" };

  /** Reads the log that its last message names, with each of the tools, and then gives up. */
  function reader(tools) {
    return ({ request }) => {
      const path = /all of which is in (\S+)/.exec(textOf(request))?.[1];
      if (!path) return done("Done.");
      if (textOf(request).includes("45678")) return reports("fail");
      const uses = {
        read_file: { file_path: path, offset: 45_678, limit: 1 },
        shell: { command: `sed -n 56789p '${path}'` },
      };
      return { toolCalls: tools.map((name) => ({ name, arguments: uses[name] })) };
    };
  }

  it.each([
    ["", ["read_file", "shell"], ["45678", "56789"]],
    ["read_only=true", ["read_file"], ["45678"]],
  ])("is shown the cause, and can read the whole log %s", async (more, tools, lines) => {
    const scratch = await createScratch({}, reader(tools));
    const routes = 'start -> a -> exit\n a -> fix [condition="outcome=fail"]\n fix -> exit';
    await scratch.run(`${tool("a", noisy)} fix [prompt="Mend it" ${more}]\n ${routes}`, confined);
    expect(scratch.prompt(0)).toContain("AssertionError: 42 is not 5");
    for (const line of lines) expect(scratch.prompt(1)).toContain(line);
  });

  it("includes one whose own check failed, which is shown the real command", async () => {
    const scratch = await createScratch({}, reader(["read_file", "shell"]));
    const source = 'vars=test\n a [prompt="Go", verify_command="bash -c \\"${test:?is empty}\\""]\n start -> a -> exit';
    await scratch.run(source, { ...confined, variables: { test: noisy } });
    expect(count(scratch.prompt(0), "seq 90000")).toBe(1);
    expect(scratch.prompt(1)).toContain("AssertionError: 42 is not 5");
    expect(scratch.prompt(2)).toMatch(/45678.*56789/s);
    expect(scratch.prompt(2)).not.toContain("is empty");
  });

  it("includes one that weighs a failed branch", async () => {
    const scratch = await createScratch({}, reader(["read_file"]));
    const branches = `${tool("a", `exec >&2; ${noisy}`)}${tool("b", "true")}`;
    await scratch.run(
      `fan [shape=component] ${branches} fix [prompt=Mend] start -> fan -> {a b} -> fix -> exit`,
      confined,
    );
    expect(count(scratch.prompt(0), "AssertionError: 42 is not 5")).toBe(1);
    expect(scratch.prompt(1)).toContain("45678");
  });

  it("and the run's summary have the same cause", async () => {
    expect((await (await createScratch()).run(alone(noisy))).failedOutput).toContain("AssertionError: 42 is not 5");
  });
});

describe("a prompt says nothing twice", () => {
  const plan = 'plan [prompt="Plan", output_key=steps]';
  const fails = (command) => `${tool("plan", command)} plan -> work [condition="outcome=fail"]`;

  it.each([
    ["the goal", 'goal="ONCE"', "Do: $goal."],
    ["a variable", 'vars="module=ONCE"', "Mend $module"],
    ["an output and its key", plan, "Do it"],
    ["a response", plan, "Do: $response.plan"],
    ["a context key", plan, "Do: $context.steps"],
    ["a one-line error", fails("echo ON''CE >&2; exit 1"), "Mend it"],
    ["a failed command's output", fails("echo ON''CE; exit 1"), "Mend: $context.tool.output"],
    [
      "a failed check",
      'plan [prompt=Plan, verify_retries=0, verify_command="echo ON\'\'CE; false"] plan -> work [condition="outcome=fail"]',
      "Mend it",
    ],
  ])("%s", async (name, before, task) => {
    const says = /output and|response|context key/.test(name) ? "ONCE" : "Done.";
    const scratch = await createScratch({}, () => done(says, { notes: says }));
    await scratch.run(`${before}\n work [prompt="${task}"]\n start -> plan -> work -> exit`);
    expect(count(scratch.prompt(-1), "ONCE"), scratch.prompt(-1)).toBe(1);
  });
});
