import { expect, it } from "vitest";
import { graph } from "../../../test/walk.js";
import { preparePipeline } from "../../index.js";
import { dropsResult } from "./cannot-fail.js";

const drops = (command, strict = true) => dropsResult(command, strict, { check: "npm test || true" });

it.each([
  "npm test || true",
  "cd app && npm test 2>&1 | tail || echo failed",
  "npm test || { echo failed; exit 0; }\necho done",
  "if npm test; then echo passed; else echo failed; fi",
  "set +e\nnpm test\necho done",
  'bash -c "$check"',
])("%j throws its result away", (command) => expect(drops(command)).toBe(true));

it.each([
  "true",
  "npm test; rm scratch || true",
  "npm test || { echo failed; exit 1; }",
  "npm test; status=$?; echo done; exit $status",
  "grep -q '|| true' script.sh",
  `npm test || echo '{"outcome":"fail"}' > "$ATTRACTOR_STATUS_FILE"`,
])("%j does not", (command) => expect(drops(command)).toBe(false));

it.each(["npm test | tail", "npm test\necho done"])("%j does only without the strict shell", (command) => {
  expect({ strict: drops(command), lax: drops(command, false) }).toEqual({ strict: false, lax: true });
});

it("is a warning for a gate, and for no other command", () => {
  const { diagnostics } = preparePipeline(
    graph(`gate [shape=parallelogram, tool_command="npm test || true", goal_gate=true]
      plain [shape=parallelogram, tool_command="npm test || true"]
      work [prompt="Go", verify_command="npm test || true"]
      start -> gate -> plain -> work -> exit`),
  );
  expect(diagnostics.filter(({ rule }) => rule === "gate_can_fail")).toMatchObject([
    { nodeId: "gate", severity: "warning" },
    { nodeId: "work", severity: "warning" },
  ]);
});
