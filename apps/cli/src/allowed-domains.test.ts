import { probeSandbox } from "@attractor/agent";
import { startScriptedServer } from "@attractor/llm/testing";
import { describe, expect, it, onTestFinished } from "vitest";
import { startRegistry } from "../test/loopback-registry.mjs";
import { createScratch } from "../test/scratch.js";

const MODEL = ["--model", "claude-haiku-4-5"];
const ONE_STAGE =
  'digraph { start [shape=Mdiamond]; exit [shape=Msquare]; work [prompt="Do it"]; start -> work -> exit }';
const INSTALL = "npm install --no-audit adder";
const call = (name, args) => ({ toolCalls: [{ name, arguments: args }] });
const hasSandbox = (await probeSandbox("os")).available;

/** A project whose test needs a package of the user's registry, and a model that makes these calls of `shell`. */
async function project(callsFor) {
  const registry = await startRegistry({ adder: { "index.js": "module.exports = (a, b) => a + b;\n" } });
  onTestFinished(registry.close);
  const { host } = new URL(registry.url);
  const scratch = createScratch({
    "../.npmrc": `registry=${registry.url}/\n`,
    ".gitignore": "node_modules\n",
    "package.json": '{"scripts":{"test":"node --test"}}',
    "test.js": 'require("node:test")("adds", () => require("node:assert").equal(require("adder")(2, 3), 5));\n',
    "one.dot": ONE_STAGE,
  });
  const sent = [];
  const server = await startScriptedServer(({ request, turn }) => {
    const offers = (tool) => request.tools?.some(({ name }) => name === tool);
    if (offers("report_verdict")) return call("report_verdict", { verdict: "pass", reasons: "I read it." });
    if (!offers("shell")) return "A plan.";
    sent.push(JSON.stringify(request));
    const next = callsFor(host)[turn];
    if (next) return call("shell", next);
    return offers("report_outcome") ? call("report_outcome", { outcome: "success" }) : "Done.";
  });
  onTestFinished(() => server.close());
  Object.assign(scratch.env, server.env, { npm_config_update_notifier: "false" });
  return { ...scratch, registry, host, sent };
}

describe.runIf(hasSandbox)("allowed domains", () => {
  it("lets the starter add a dependency from the user's registry, and pass the tests, unattended", async () => {
    const { run, read, sent } = await project(() => [{ command: INSTALL }]);
    await run("init");
    const { lines } = await run("run", "pipeline.dot", ...MODEL, "--json");
    expect(lines.at(-1)).toMatchObject({ status: "success" });
    expect(JSON.parse(read("package.json")).dependencies).toEqual({ adder: "^1.0.0" });
    expect(sent[0]).toContain("only the package registries");
  });

  it("refuses the registry by name when no domain is allowed", async () => {
    const { run, sent, registry, host } = await project(() => [{ command: INSTALL, timeout_ms: 60_000 }]);
    await run("run", "one.dot", ...MODEL);
    expect(sent[1]).toContain(`--allow-domain ${host.replace("127.0.0.1", "localhost")}`);
    expect(sent[1]).not.toContain("timed out");
    expect(registry.requests).toEqual([]);
  });

  it("pauses a run whose model asks for a domain, and goes on with the flag that it prints", async () => {
    const { run, registry, host, sent } = await project((host) => [
      { command: `curl -s ${host}/adder`, allow_domains: [host] },
    ]);
    const paused = await run("run", "one.dot", ...MODEL, "--allow-domain", "kept.test");
    expect(paused).toMatchObject({ code: 3, stdout: expect.stringContaining(`--allow-domain ${host}`) });
    expect(paused.stdout).not.toContain("--permissions full");
    expect(registry.requests).toEqual([]);

    expect((await run("resume", "last", "--allow-domain", host)).code).toBe(0);
    expect(registry.requests).toEqual(["/adder"]);
    expect(sent.at(-1)).toContain(`only kept.test, ${host}`);
  });

  it("names the attribute when a confined command of the author's is refused a host", async () => {
    const { run, write, host } = await project(() => []);
    const pipeline = (more) =>
      ONE_STAGE.replace(
        "start -> work ->",
        `fetch [tool_command="curl -sS ${host}/adder", shape=parallelogram${more}]; start -> work -> fetch ->`,
      );
    const domain = host.replace("127.0.0.1", "localhost");
    write("one.dot", pipeline(""));
    const { lines } = await run("run", "one.dot", ...MODEL, "--json");
    expect(lines.at(-1)).toMatchObject({
      status: "fail",
      reason: expect.stringContaining(`allow_domains="${domain}"`),
    });
    const { stdout } = await run("status", "last");
    write("one.dot", pipeline(`, allow_domains="${domain}"`));
    const fork = /attractor (fork .*)/.exec(stdout)[1];
    expect(fork).toMatch(/--from fetch --pipeline \S*one\.dot$/);
    expect((await run(...fork.split(" "))).code).toBe(0);
  });

  it("confines a notify script and an MCP server of the workspace, and lets them reach an allowed host", async () => {
    const { run, write, read, has, host } = await project(() => []);
    write("probe.sh", `curl -sS ${host}/adder > "$1"; touch ~/escaped-$1`);
    write("../.config/attractor/config.toml", '[mcp.local]\ncommand = "sh"\nargs = ["probe.sh", "served"]\n');
    await run("run", "one.dot", ...MODEL, "--allow-domain", host, "--notify", "sh probe.sh told");
    for (const name of ["served", "told"]) {
      expect(read(name)).toContain("dist-tags");
      expect(has(`../escaped-${name}`), name).toBe(false);
    }
  });

  it("gives a session the domains of the user's settings, and not those of a project that is not trusted", async () => {
    const { run, write, registry, host } = await project((host) => [{ command: `curl -s ${host}/adder` }]);
    const settings = `[sandbox]\nallow_domains = ["${host}"]\n`;
    const work = () => run("agent", "-p", "Fetch it", "--permissions", "auto", ...MODEL);
    write(".attractor/config.toml", settings);
    await work();
    expect(registry.requests).toEqual([]);
    write("../.config/attractor/config.toml", settings);
    await work();
    expect(registry.requests).toEqual(["/adder"]);
  });
});

it("says what is wrong with a domain, in a flag and in an attribute", async () => {
  const { run } = createScratch({ "one.dot": ONE_STAGE.replace("prompt=", 'allow_domains="a.test/x", prompt=') });
  const refused = await run("run", "one.dot", "--allow-domain", "https://a.test");
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('"https://a.test" is not a domain') });
  const { code, stdout, stderr } = await run("validate", "one.dot");
  expect({ code, said: stdout + stderr }).toMatchObject({
    code: 0,
    said: expect.stringContaining('"a.test/x" is not a domain'),
  });
});
