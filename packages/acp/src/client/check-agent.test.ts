import { describe, expect, it } from "vitest";
import { DONE, oneStage, withAgents } from "../../test/scripted.js";

const select = (id, category, values) => ({
  ...{ id, name: id, category, type: "select", currentValue: values[0] },
  options: values.map((value) => ({ value, name: value })),
});
const options = [
  select("m", "model", ["small", "anthropic/claude-haiku-4-5"]),
  select("e", "thought_level", ["low", "high"]),
];
const passes = [{ tool: "report_verdict", args: { verdict: "pass", reasons: "It is there." } }];

describe("choosing an agent", () => {
  it("goes by the node, then the stylesheet, then the run, in other runners' words too", async () => {
    const script = { turns: [[DONE]] };
    const scratch = await withAgents({ scripted: script, styled: script, own: script });
    const body = `model_stylesheet=".s { agent: styled }"
      a [prompt=A]  b [prompt=B, class=s]  c [prompt=C, class=s, agent_tool=own]
      start -> a -> b -> c -> exit`;
    expect((await scratch.run(body)).status).toBe("success");
    expect(scratch.heard("session_start").map(({ provider }) => provider)).toEqual(["scripted", "styled", "own"]);
  });

  it("lets one agent write, a second take over and a third judge", async () => {
    const scratch = await withAgents({
      scripted: { turns: [[DONE]] },
      stronger: { turns: [[{ run: "touch made" }, DONE]] },
      judge: { turns: [passes] },
    });
    const checks =
      'verify_command="ls made", verify_criteria="It is made.", verify_retries=0, escalation_model="agent:stronger"';
    expect((await scratch.run(oneStage(checks), { roles: { verifier: "agent:judge" } })).status).toBe("success");
    expect(scratch.prompts("stronger")[0]).toContain("No such file");
    expect(scratch.prompts("judge")).toEqual([expect.stringContaining("It is made.")]);
  });

  it("sets the model and the effort in the agent's own terms", async () => {
    const scratch = await withAgents({ scripted: { options, turns: [[DONE]] } });
    await scratch.run(oneStage('llm_model="claude-haiku-4-5", reasoning_effort=high'));
    const set = scratch.sent("session/set_config_option").map(({ params }) => params.value);
    expect(set.slice(-2)).toEqual(["anthropic/claude-haiku-4-5", "high"]);
  });
});

describe("a run does not start", () => {
  const deny = (rule) => ({ permissions: { mode: "full", deny: [rule] } });

  it.each([
    [
      "with a model that the agent lacks",
      "llm_model=huge",
      {},
      'no model "huge". It offers: small, anthropic/claude-haiku-4-5.',
    ],
    ["with an effort that it lacks", "reasoning_effort=max", {}, "It offers: low, high."],
    ["with an unknown agent", "agent=nobody", {}, 'no agent "nobody". The agents are: attractor, scripted, silent.'],
    ["with a rule on reading", "", deny("read(.env)"), "read(.env) cannot hold at work"],
    ["with any deny rule, if the agent never asks", "agent=silent", deny("shell(rm)"), "shell(rm) cannot hold"],
    ["in ask mode, if the agent never asks", "agent=silent", { permissions: "ask" }, "--permissions ask cannot hold"],
  ])("%s", async (_, attributes, given, problem) => {
    const scratch = await withAgents({ scripted: { options }, silent: { definition: { asksPermission: false } } });
    await expect(scratch.run(oneStage(attributes), given)).rejects.toThrow(problem);
    expect(scratch.prompts()).toEqual([]);
  });
});
