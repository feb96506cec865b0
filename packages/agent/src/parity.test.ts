import { describe, expect, test } from "vitest";
import { call, calls, edit, read, saidIn, servedSession, shell, write } from "../test/session.js";

const patch = (path, from, to) =>
  call("apply_patch", { patch: `*** Begin Patch\n*** Update File: ${path}\n@@\n-${from}\n+${to}\n*** End Patch\n` });

const providers = [
  {
    provider: "openai",
    model: "gpt-5.2",
    change: patch,
    lacks: "edit_file",
    effortIn: (body) => body.reasoning.effort,
  },
  {
    provider: "anthropic",
    model: "claude-opus-4-6",
    change: edit,
    lacks: "apply_patch",
    effortIn: (body) => body.output_config.effort,
  },
  {
    provider: "gemini",
    model: "gemini-3.1-pro-preview",
    change: edit,
    lacks: "apply_patch",
    effortIn: (body) => body.generationConfig.thinkingConfig.thinkingLevel.toLowerCase(),
  },
];

/** The conversation in a request's body, without the cache marks that move to its end each time. */
function conversationIn({ body }) {
  const { messages, input, contents, tools, system, instructions, systemInstruction } = body;
  const items = [tools, system ?? instructions ?? systemInstruction, ...(messages ?? input ?? contents)];
  return items.map((item) => JSON.stringify(item, (key, value) => (key === "cache_control" ? undefined : value)));
}

describe.each(providers)("$provider, over its adapter", ({ provider, model, change, lacks, effortIn }) => {
  async function play(replies, options) {
    const script = typeof replies === "function" ? replies : [...replies, "Done."];
    const t = await servedSession(script, { model, ...options });
    expect(await t.session.submit("go")).toMatchObject({ status: "completed", text: "Done." });
    expect(t.requests[0].provider).toBe(provider);
    return t;
  }

  test("creates a file", async () => {
    const t = await play([calls(write("hello.py", "print('Hello')\n"))]);
    expect(t.read("hello.py")).toBe("print('Hello')\n");
    expect(t.session.spend.costUsd).toBeGreaterThan(0);
  });

  test("reads a file, then edits it in the provider's own format", async () => {
    const t = await play([calls(read("a")), calls(change("a", "old", "new"))], { files: { a: "keep\nold\n" } });
    expect(t.results()[0].content).toContain("2 | old");
    expect(t.read("a")).toBe("keep\nnew\n");
    expect(t.eventsOf("tool_call_end")[1].diff).toContain("-old\n+new");
    expect(t.requests[0].tools.map(({ name }) => name)).not.toContain(lacks);
  });

  test("edits several files", async () => {
    const t = await play([calls(change("a", "1", "one")), calls(change("b", "2", "two"))], {
      files: { a: "1\n", b: "2\n" },
    });
    expect(t.read("a") + t.read("b")).toBe("one\ntwo\n");
  });

  test("runs a command", async () => {
    expect((await play([calls(shell("echo $((6 * 7))"))])).results()[0].content).toMatch(/^42\n\[Exit code 0/);
  });

  test("reports a command that times out", async () => {
    const t = await play([calls(shell("sleep 30"))], { defaultCommandTimeoutMs: 50 });
    expect(t.results()[0].content).toContain("timed out after 50ms");
  });

  test("finds files with grep and glob", async () => {
    const replies = [calls(call("grep", { pattern: "needle" })), calls(call("glob", { pattern: "**/*.md" }))];
    const t = await play(replies, { files: { "src/a.js": "a needle\n", "docs/b.md": "hay\n" } });
    expect(t.results().map(({ content }) => content)).toEqual([expect.stringContaining("src/a.js:1"), "docs/b.md"]);
  });

  test("reads, works out a change from what it read, and edits", async () => {
    const script = ({ turn, request }) => {
      const port = Number(/port=(\d+)/.exec(JSON.stringify(request.messages))?.[1]);
      return [calls(read("conf")), calls(change("conf", `port=${port}`, `port=${port + 1}`)), "Done."][turn];
    };
    expect((await play(script, { files: { conf: "port=80\n" } })).read("conf")).toBe("port=81\n");
  });

  test("truncates a large file for the model, but not for the host", async () => {
    const t = await play([calls(read("big"))], { files: { big: "x".repeat(100_000) } });
    expect(t.eventsOf("tool_call_end")[0].output).toContain("x".repeat(100_000));
    expect(t.results()[0].content).toContain("[WARNING: Tool output was truncated.");
    expect(t.results()[0].content.length).toBeLessThan(51_000);
  });

  test("runs parallel calls, and answers them in order", async () => {
    const t = await play([calls(read("a"), read("b"))], { files: { a: "first", b: "second" } });
    const order = t.events.map(({ type }) => type).filter((type) => type.startsWith("tool_call"));
    expect(order).toEqual(["tool_call_start", "tool_call_start", "tool_call_end", "tool_call_end"]);
    expect(t.results().map(({ content }) => content)).toEqual(["  1 | first", "  1 | second"]);
  });

  test("takes steering in the middle of a task", async () => {
    const t = await servedSession([calls(read("a")), "Done."], { model });
    t.session.subscribe(({ type }) => type === "tool_call_start" && t.session.steer("Only /health."));
    await t.session.submit("go");
    expect(saidIn(t.requests[1]).at(-1)).toBe("Only /health.");
  });

  test("changes its reasoning effort", async () => {
    const t = await play(() => "Done.", { reasoningEffort: "low" });
    t.session.configure({ reasoningEffort: "high" });
    await t.session.submit("again");
    expect(t.requests.map(({ body }) => effortIn(body))).toEqual(["low", "high"]);
  });

  test("spawns a subagent and waits for it", async () => {
    const scripts = {
      go: [calls(call("spawn_agent", { task: "task" })), calls(call("wait", { agent_id: "agent1" })), "Done."],
      task: [calls(write("test.py", "pass")), "I wrote the tests."],
    };
    const t = await play(({ request, turn }) => scripts[saidIn(request)[0]][turn]);
    expect(t.read("test.py")).toBe("pass");
    expect(t.results()[1].content).toContain("I wrote the tests.");
  });

  test("is warned of a loop", async () => {
    const t = await play(Array(10).fill(calls(read("absent"))));
    expect(saidIn(t.requests[10]).at(-1)).toMatch(/^Loop detected/);
  });

  test("recovers from a tool's failure", async () => {
    const t = await play([calls(change("a", "wrong", "new")), calls(change("a", "old", "new"))], {
      files: { a: "old\n" },
    });
    expect(t.eventsOf("tool_call_end").map(({ isError }) => isError)).toEqual([true, false]);
    expect(t.read("a")).toBe("new\n");
  });

  test("sends each request as an extension of the one before, byte for byte", async () => {
    const thinking = (reply) => ({ reasoning: "Hm.", text: "Next.", ...reply });
    const t = await play([calls(read("a"), shell("echo hi")), calls(change("a", "1", "2"))].map(thinking), {
      files: { a: "1\n" },
    });
    for (const [index, request] of t.requests.slice(1).entries()) {
      const before = conversationIn(t.requests[index]);
      expect(conversationIn(request).slice(0, before.length)).toEqual(before);
    }
  });

  test.each(providers)("hands its conversation over to $provider", async (next) => {
    const script = ({ n }) => (n === 0 ? { reasoning: "Hm.", ...calls(read("a")) } : "Done.");
    const t = await play(script, { files: { a: "text" } });
    t.session.configure({ model: next.model });
    expect((await t.session.submit("more")).status).toBe("completed");
    expect(t.requests.at(-1).provider).toBe(next.provider);
    expect(t.results()[0].content).toContain("text");
  });
});
