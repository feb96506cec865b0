import { expect, it } from "vitest";
import { createScratch } from "../test/scratch.js";

const dot = 'digraph { a [prompt="@a.md"]; start -> a -> exit }';
const sound = { "p.dot": dot, "a.md": "Work." };
const simulate = ["run", "p.dot", "--simulate"];

it.each([
  ["p.dot", `${dot}\n// café`, simulate],
  ["a.md", "Work.\nCafé.", ["run", "p.dot"]],
  ["p.test.toml", "[[scenario]]\n# café", ["test", "p.dot"]],
  [".attractor/config.toml", 'theme = "dark"\n# café', ["config"]],
  [".env", "A=1\n# café", ["config"]],
  ["../.config/attractor/prompts/verifier.md", "Judge.\nCafé.", simulate],
])("refuses %s in Windows-1252, with the file, the line and the remedy", async (file, text, args) => {
  const { code, stdout, stderr } = await createScratch({ ...sound, [file]: Buffer.from(text, "latin1") }).run(...args);
  expect(code).toBe(2);
  expect(stdout + stderr).toContain(file.replace("../", ""));
  expect(stdout + stderr).toContain("line 2 is not valid UTF-8. Save it as UTF-8.");
});

it("fails a stage whose status file is not valid text, and says why", async () => {
  const command = 'cp status.json \\"$ATTRACTOR_STAGE_DIR/status.json\\"';
  const scratch = createScratch({
    "p.dot": `digraph { a [shape=parallelogram, tool_command="${command}"]; start -> a -> exit }`,
    "status.json": Buffer.from('{"outcome": "success", "notes": "café"}', "latin1"),
  });
  const { code, stdout } = await scratch.run("run", "p.dot");
  expect(code).toBe(1);
  expect(stdout).toContain("line 1 is not valid UTF-8");
});
