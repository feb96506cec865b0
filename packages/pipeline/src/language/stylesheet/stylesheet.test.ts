import { describe, expect, it } from "vitest";
import { nodeWith } from "../../../test/check.js";

const modelFor = (sheet, attributes = "class=code") => nodeWith(attributes, `model_stylesheet="${sheet}"`).llm.model;

describe("the stylesheet", () => {
  it("ranks id over class over shape over *, whatever their order", () => {
    const rules = [
      "#a { llm_model: id }",
      ".code { llm_model: class }",
      "box { llm_model: shape }",
      "* { llm_model: all }",
    ];
    expect(rules.map((_, index) => modelFor(rules.slice(index).join("\n")))).toEqual(["id", "class", "shape", "all"]);
  });

  it("lets the later of two equal rules win", () => {
    expect(modelFor(".b { model: one } .a { model: two }", 'class="a, b"')).toBe("two");
  });

  it("yields to the node, and beats the graph", () => {
    expect(modelFor("#a { llm_model: sheet }", "model=own")).toBe("own");
    expect(nodeWith("", 'llm_model=graph model_stylesheet="* { model: sheet }"').llm.model).toBe("sheet");
  });

  it("sets each property on its own", () => {
    const sheet = "* { provider: Google; reasoning_effort: LOW } .code { model: m; }";
    const { llm } = nodeWith("class=code", `model_stylesheet="${sheet}"`);
    expect(llm).toMatchObject({ model: "m", provider: "gemini", reasoningEffort: "low" });
  });

  it("reads comments, lists, quotes, any case and any model id", () => {
    expect(modelFor("/* x */ .other, .CODE { LLM-Model: 'm 1'; }")).toBe("m 1");
    expect(modelFor("*{model:meta/llama3.1:8b}")).toBe("meta/llama3.1:8b");
  });

  it("matches the class that a subgraph's label gives", () => {
    const before = 'model_stylesheet=".loop-a { model: m }" subgraph { label="Loop A" a }';
    expect(nodeWith("", before).llm).toMatchObject({ model: "m", defaultThreadId: "loop-a" });
  });
});
