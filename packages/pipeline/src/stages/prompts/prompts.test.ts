import { expect, it } from "vitest";
import { promptProblems, renderPrompt, shippedPrompts } from "./prompts.js";

const values = { goal: "G", task: "T {{criteria}} $&", criteria: "C", checks: "K", work: "W" };
const own = "{{goal}} {{ task }} {{criteria}} {{checks}} {{work}} \\{{name}}";

it("ships only prompts that it would accept from a project", () => {
  for (const [name, text] of Object.entries(shippedPrompts)) expect(promptProblems(name, text), name).toEqual([]);
});

it("fills in a replaced prompt once, and leaves values as they are", () => {
  const text = renderPrompt("verifier", values, { prompts: { verifier: own }, small: false });
  expect(text).toBe("G T {{criteria}} $& C K W {{name}}");
});

it("adds the constraints for a small model, also to a replaced prompt, unless they are replaced by nothing", () => {
  const render = (prompts) => renderPrompt("verifier", values, { prompts, small: true });
  expect(render({ verifier: own })).toContain(shippedPrompts["verifier.small"].trim());
  expect(render({ verifier: own, "verifier.small": "" })).toMatch(/\{\{name\}\}$/);
});

it.each([
  ["verifer", own, /no prompt named "verifer". Did you mean `verifier`/],
  ["verifier", own.replace("criteria", "critera"), /\{\{critera\}\} is no placeholder. Did you mean `criteria`/],
  ["verifier", own.replace("{{work}}", ""), /lacks \{\{work\}\}/],
  ["verifier.small", "{{diff}}", /\{\{diff\}\} is no placeholder/],
])("says what is wrong with %s: %s", (name, text, problem) => {
  expect(promptProblems(name, text)).toEqual([expect.stringMatching(problem)]);
});
