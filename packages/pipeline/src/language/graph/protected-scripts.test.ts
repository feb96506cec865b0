import { expect, it } from "vitest";
import { preparePipeline, readyMadePipelines } from "../../index.js";
import { withScripts } from "./protected-scripts.js";

it.each([
  ["bash tools/check.sh && ./run-tests -v", ["/tools/check.sh", "/run-tests"]],
  ["node src/main.js; python ../other.py; npm test", []],
  ["node --test test/a.test.js; pytest tests/test_a.py", []],
])("protects the scripts of `%s`", (check, globs) => {
  expect(withScripts(["@scripts:check", "@tests"], new Map([["check", check]]))).toEqual([...globs, "@tests"]);
});

it.each([
  ["fix-tests", "fix"],
  ["implement", "build"],
  ["refactor", "restructure"],
  ["sweep", "mend"],
])("%s says in its own text that %s may not change the test command's script", async (name, node) => {
  const { source } = (await readyMadePipelines()).find((each) => each.name === name);
  const variables = { goal: "Go", list: "ls", check: "true", test: "sh ci.sh" };
  const { pipeline } = await preparePipeline(source, { variables });
  expect(pipeline.nodes.get(node).protect).toContain("/ci.sh");
});
