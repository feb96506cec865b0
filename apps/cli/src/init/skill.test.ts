import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { startScriptedServer } from "@attractor/llm/testing";
import { expect, it, onTestFinished } from "vitest";
import { createScratch } from "../../test/scratch.js";

const CLAUDE = ".claude/skills/attractor/SKILL.md";
const SHARED = ".agents/skills/attractor/SKILL.md";
const call = (name, args) => ({ toolCalls: [{ name, arguments: args }] });
const blocks = (text, language) =>
  Array.from(text.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms")), ([, code]) => code);
const words = (line) => Array.from(line.matchAll(/"([^"]*)"|\S+/g), ([word, quoted]) => quoted ?? word);

it("writes a skill whose commands, in their order, take its pipeline to a success", async () => {
  const { run, start, read, write } = createScratch({ "package.json": '{"scripts":{"test":"test -f made"}}' });
  const server = await startScriptedServer(({ request, turn }) => {
    if (!JSON.stringify(request.messages).includes("Carry out this plan")) return "A plan.";
    return turn === 0 ? call("shell", { command: "echo it > made" }) : call("report_outcome", { outcome: "success" });
  });
  onTestFinished(() => server.close());
  expect((await run("init", "--skill")).code).toBe(0);
  const skill = read(CLAUDE);
  expect(read(SHARED)).toBe(skill);
  expect(skill).toMatch(/^---\nname: attractor\ndescription: [^:\n]{1,1024}\n---\n/);

  write("pipeline.dot", blocks(skill, "dot").join(""));
  const env = { ...server.env, ATTRACTOR_MODEL: "claude-haiku-4-5" };
  const printed = {};
  for (const line of blocks(skill, "sh").join("").trim().split("\n")) {
    const args = words(line).slice(1);
    const { code, stdout, stderr } = await start(args, { env }).done;
    expect(code, `${line}\n${stdout}${stderr}`).toBe(0);
    printed[args[0]] = stdout;
  }
  expect(JSON.parse(printed.status)).toMatchObject({ status: "paused" });
  expect(printed.diff).toContain("+it");
  expect((await run("status", "--json")).lines).toMatchObject([{ status: "success" }]);
});

it("writes nothing if a skill of that name has other text", async () => {
  const { run, read, has } = createScratch({ [SHARED]: "Mine." });
  expect(await run("init", "--skill")).toMatchObject({ code: 2, stderr: expect.stringContaining(SHARED) });
  expect({ mine: read(SHARED), other: has(CLAUDE) }).toEqual({ mine: "Mine.", other: false });
});

it("writes one file where one agent's folder links to the other's", async () => {
  const { run, cwd } = createScratch();
  mkdirSync(join(cwd, ".agents"));
  symlinkSync(".agents", join(cwd, ".claude"));
  const { code, stdout } = await run("init", "--skill");
  expect({ code, written: stdout.match(/^Wrote/gm).length }).toEqual({ code: 0, written: 1 });
});
