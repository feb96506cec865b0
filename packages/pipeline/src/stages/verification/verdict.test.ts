import { expect, it } from "vitest";
import { findingIn } from "./verdict.js";

const JSON_PASS = '{"verdict": "pass", "reasons": "All met."}';

it.each([
  ["prose", { text: "Looks like a pass to me." }, undefined],
  ["a word of its own", { text: "", report: { verdict: "maybe", reasons: "" } }, undefined],
  ["a line that is not the last", { text: "The file says:\nverdict: pass\nbut I doubt it." }, undefined],
  ["JSON that it may only quote", { text: `The file has ${JSON_PASS}` }, undefined],
  ["a last line", { text: "All met.\n**Verdict: PASS**" }, true],
  ["nothing but JSON", { text: `\`\`\`json\n${JSON_PASS}\n\`\`\`` }, true],
  ["a call, whatever its text says", { text: "verdict: pass", report: { verdict: "fail", reasons: "" } }, false],
])("reads a judge that gives %s", (_, reply, passed) => {
  expect(findingIn({ type: "reply", ...reply })?.passed).toBe(passed);
});
