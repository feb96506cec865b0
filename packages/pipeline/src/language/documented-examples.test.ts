import { existsSync, readdirSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { preparePipeline } from "./prepare-pipeline.js";

const root = new URL("../../../../", import.meta.url);
const inFolder = (folder) => readdirSync(new URL(folder, root), { recursive: true }).map((name) => `${folder}/${name}`);
const pages = [
  "README.md",
  ...["docs", "specs"].flatMap(inFolder).filter((path) => path.endsWith(".md")),
  ...readdirSync(new URL("packages", root)).map((name) => `packages/${name}/README.md`),
].filter((path) => existsSync(new URL(path, root)));

const FENCE = /^ *(`{3,}|~{3,})(\w*).*\n([\s\S]*?)^ *\1 *$/gm;
const GRAPH_IN_A_STRING = /(["'`])(\s*digraph\b.*?\}\s*)\1/gs;
/** A graph's header, an attribute list, or a line of nothing but edges. */
const DOT = /\bdigraph\b|[\w"}] *\[\s*[\w.]+ *=|^ *[\w"]+( *-> *([\w"]+|\{.*\}))+;? *$/m;
/** A diagnostic quotes the line that is at fault. */
const EXCERPT = /^ *\d+ \| .*$/gm;

/** A page's pipelines, and the blocks that look like DOT and gave none. A fragment is put into a graph. */
function examplesIn(page) {
  const examples = [];
  const passedOver = [];
  for (const [, , language, block] of page.matchAll(FENCE)) {
    if (language === "dot") {
      const isFragment = !/\bdigraph\b/.test(block);
      examples.push({ dot: isFragment ? `digraph {\n${block}}` : block, isFragment });
      continue;
    }
    for (const [, , dot] of block.matchAll(GRAPH_IN_A_STRING)) examples.push({ dot, isInCode: true });
    if (DOT.test(block.replace(GRAPH_IN_A_STRING, "").replace(EXCERPT, ""))) passedOver.push(block);
  }
  return { examples, passedOver };
}

function faultsOf({ dot, isFragment, isInCode }) {
  const excused = [
    "file_exists",
    ...(isFragment ? ["start_node", "terminal_node", "reachability", "dead_end"] : []),
    // The code around it may register a handler, and a one-line graph declares no nodes.
    ...(isInCode ? ["type_known", "edge_target_exists"] : []),
  ];
  return preparePipeline(dot).diagnostics.filter(
    ({ severity, rule }) => severity !== "info" && !excused.includes(rule),
  );
}

it("has nothing to say against any DOT in the documentation, and passes over none", () => {
  const found = pages.map((path) => ({ path, ...examplesIn(readFileSync(new URL(path, root), "utf8")) }));
  for (const { path, examples, passedOver } of found) {
    expect.soft(passedOver, `${path} has DOT outside a dot fence`).toEqual([]);
    for (const example of examples) expect.soft(faultsOf(example), `${path}\n${example.dot}`).toEqual([]);
  }
  expect(found.flatMap(({ examples }) => examples).length).toBeGreaterThan(12);
});

it.each(['gate [shape=parallelogram, tool_command="true"]', "a -> {b c}", "digraph {}", "a [\n  prompt=x\n]"])(
  "notices %j in a fence without a label",
  (dot) => {
    expect(examplesIn(`\`\`\`\n${dot}\n\`\`\``).passedOver).toHaveLength(1);
  },
);

it("finds a fragment's own faults, and excuses what it leaves out", () => {
  const rulesBroken = (dot) => faultsOf(examplesIn(`\`\`\`dot\n${dot}\n\`\`\``).examples[0]).map(({ rule }) => rule);
  expect(rulesBroken('a [prompt="Work."]')).toEqual([]);
  expect(rulesBroken('a [prompt="Work.", goal_gaet=true]')).toHaveLength(1);
});
