import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { withEnds } from "../../test/check.js";
import { preparePipeline, validateOrThrow } from "./prepare-pipeline.js";
import { readPipelineSource, sourceFromText } from "./read-source.js";

function folderWith(files) {
  const folder = mkdtempSync(join(tmpdir(), "source-"));
  for (const [name, data] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), data);
  }
  return folder;
}

const stage = (attributes, graph = "") => withEnds(`${graph} a [${attributes}] start -> a -> exit`);
const read = (files) => readPipelineSource(join(folderWith(files), "p.dot"));

describe("a pipeline's source", () => {
  it("holds its @files, in any encoding, and survives being stored as JSON", async () => {
    const source = await read({
      "p.dot": stage('prompt="@my prompts/a.md"', 'goal=@goal.txt model_stylesheet="@models.css"'),
      "my prompts/a.md": Buffer.from("\uFEFFé\r\n$goal \\n\r\n", "utf16le"),
      "goal.txt": "Ship\n",
      "models.css": "* { model: m }",
    });
    const { goal, nodes } = validateOrThrow(JSON.parse(JSON.stringify(source)), { purpose: "run" });
    expect(goal).toBe("Ship");
    expect(nodes.get("a")).toMatchObject({ prompt: "é\n$goal \\n", llm: { model: "m" } });
  });

  it("finds a text's files in the base directory, and takes their content as it is", async () => {
    const source = await sourceFromText(stage("prompt=@a.md"), { baseDirectory: folderWith({ "a.md": "@alice" }) });
    expect(validateOrThrow(source, { purpose: "run" }).nodes.get("a").prompt).toBe("@alice");
  });

  it("finds a file under ~, or with backslashes", async () => {
    writeFileSync(join(process.env.HOME, "goal.txt"), "G");
    const source = await read({
      "p.dot": stage(String.raw`prompt="@sub\a.md"`, 'goal="@~/goal.txt"'),
      "sub/a.md": "A",
    });
    expect(Object.values(source.files)).toEqual(["G", "A"]);
  });

  it("does not take a sentence that starts with @ for a file", async () => {
    expect(preparePipeline(await read({ "p.dot": stage('prompt="@alice wants README.md"') })).diagnostics).toEqual([]);
  });

  it("holds child pipelines, whose files are relative to them and whose faults are reported", async () => {
    const source = await read({
      "p.dot": stage('type=subgraph, graph_ref="sub/child.dot", var.given=1', "goal=G"),
      "sub/child.dot": stage("prompt=@a.md", 'vars="given, forgotten"'),
      "sub/a.md": "Do $goal",
    });
    expect(source.children["sub/child.dot"].files).toEqual({ "a.md": "Do $goal" });
    expect(preparePipeline(source, { purpose: "run" }).diagnostics).toMatchObject([
      {
        severity: "error",
        file: expect.stringMatching(/sub\/child\.dot$/),
        message: expect.stringContaining("forgotten"),
      },
    ]);
  });

  it.each([
    ["prompt=@none.md", /none\.md: there is no such file/],
    ["prompt=@.", /not a file/],
    ['shape=house, stack.child_dotfile="p.dot"', /run itself/],
  ])("says why it cannot read [%s]", async (attributes, message) => {
    const source = await read({ "p.dot": stage(attributes) });
    expect(preparePipeline(source).ok).toBe(true);
    expect(() => validateOrThrow(source, { purpose: "run" })).toThrow(message);
  });

  it("stops at children that multiply", async () => {
    const calls = (n) =>
      withEnds(`node [shape=house] a [graph_ref="${n}.dot"] b [graph_ref="./${n}.dot"] start -> a -> b -> exit`);
    const files = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [n ? `${n}.dot` : "p.dot", calls(n + 1)]));
    const { diagnostics } = preparePipeline(await read(files));
    expect(diagnostics.some(({ message }) => message.includes("1000 child pipelines"))).toBe(true);
    expect(diagnostics.length).toBeLessThan(100);
  });

  it("is refused if it is missing, a folder or too large", async () => {
    const folder = folderWith({ "big.dot": Buffer.alloc(10 * 1024 * 1024 + 1, " ") });
    await expect(readPipelineSource(join(folder, "none"))).rejects.toThrow(/no such file/);
    await expect(readPipelineSource(folder)).rejects.toThrow(/a folder/);
    await expect(readPipelineSource(join(folder, "big.dot"))).rejects.toThrow(/10 MB/);
  });
});
