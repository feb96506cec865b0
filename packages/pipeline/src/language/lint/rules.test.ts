import { describe, expect, it } from "vitest";
import { diagnosticsOf, withEnds } from "../../../test/check.js";
import { preparePipeline } from "../prepare-pipeline.js";
import { formatDiagnostic } from "../text/diagnostic.js";

const stage = (attributes, graph = "") => `${graph} a [label=A, ${attributes}] start -> a -> exit`;
const edge = (attributes) => `start -> exit [${attributes}]`;
const each = (more, branch = "a [label=A] e -> a -> j", find = "script=ls") =>
  `f [${find}, output_key=files]\ne [shape=component, ${more}]\nj [shape=tripleoctagon]\n${branch}\nstart -> f -> e j -> exit`;
const three = "a [label=A] b [label=B] c [label=C] start -> a";

/** Rule, severity in `validate` and in a run, the pipeline, what the caret points at, and what is said. */
const FAULTS = [
  ["start_node", "error", "b [shape=Mdiamond] {start b} -> exit", "b [", /second start/],
  ["reachability", "error", "lost [label=L] {start lost} -> exit", "lost [", /No route leads from `start` to `lost`/],
  [
    "edge_target_exists",
    "warning",
    "review [label=R] start -> review -> reveiw -> exit",
    "reveiw",
    /Did you mean `review`/,
  ],
  ["start_no_incoming", "error", "a [label=A] start -> a -> exit a -> start [label=x]", "a -> start", /back into/],
  ["exit_no_outgoing", "error", "a [label=A] start -> a -> exit; exit -> a", "exit -> a", /leaves `exit`/],
  ["condition_syntax", "error", edge('condition="(outcome=success"'), "condition", /Close the parenthesis/],
  ["condition_spelling", "warning", edge('condition="outcome=sucess"'), "sucess", /Did you mean `success`/],
  ["condition_spelling", "warning", edge('condition="outcom=success"'), "outcom", /Did you mean `outcome`/],
  ["condition_spelling", "warning", edge("condition=success"), "condition", /outcome=success/],
  ["stylesheet_syntax", "error", stage("", 'model_stylesheet="* {\n llm_model gpt }"'), "gpt", /expected `:`/],
  [
    "stylesheet_syntax",
    "warning",
    stage("", 'model_stylesheet="* { llm_modle: m }"'),
    "llm_modle",
    /Did you mean `llm_model`/,
  ],
  [
    "stylesheet_syntax",
    "warning",
    stage("class=code", 'model_stylesheet=".cdoe { model: m }"'),
    ".cdoe",
    /Did you mean `.code`/,
  ],
  ["for_each", "unrunnable", each("for_each=files", "a [label=A] b [label=B] e -> {a b} -> j"), "e [s", /one edge/],
  [
    "for_each",
    "unrunnable",
    "var.l=x a [label=A]\ne [shape=component, for_each=l] start -> e -> a -> exit",
    "e [s",
    /tripleoctagon/,
  ],
  ["for_each", "unrunnable", each("for_each=files, as=PATH"), "as=", /another name/],
  ["for_each", "warning", each("for_each=fiels"), "for_each", /Did you mean `files`/],
  ["for_each", "warning", each("for_each=files", undefined, "prompt=List"), "for_each", /verify_schema/],
  [
    "for_each",
    "warning",
    each("for_each=files", 'a [label=A, protect="$item"] e -> a -> j'),
    "$item",
    /before there are/,
  ],
  ["for_each", "warning", each("pilot=2"), "pilot", /no for_each/],
  [
    "for_each",
    "warning",
    each("for_each=files", `a [script="cat \${item.path}"] e -> a -> j`),
    "${item",
    /\$item_path/,
  ],
  [
    "variable_defined",
    "warning",
    each("for_each=files, as=file", 'a [prompt="$file $item"] e -> a -> j'),
    "$item",
    /`item`/,
  ],
  ["type_known", "unrunnable", stage("type=wait.humna"), "type", /Did you mean `wait.human`/],
  ["type_known", "unrunnable", stage("shape=trapezium"), "shape=t", /edge back/],
  ["shape_known", "unrunnable", stage("shape=hexagone"), "shape=h", /Did you mean `hexagon`/],
  ["tool_command", "unrunnable", stage("shape=parallelogram"), "a [", /no command/],
  ["tool_command", "unrunnable", stage('script="echo $context.x"'), "$context.x", /--var x=/],
  ["tool_command", "unrunnable", stage("script=\"echo '$context.x'\"", "var.x=1"), "$context.x", /double quotes/],
  ["attribute_applies", "unrunnable", stage("shape=box, tool_command=make"), "tool_command", /parallelogram/],
  ["attribute_applies", "warning", stage("join_policy=all_success"), "join_policy", /component/],
  ["attribute_applies", "warning", stage('script=make, tool_hooks.pre="true"'), "tool_hooks.pre", /type tool/],
  ["attribute_applies", "warning", stage("script=make, read_only=true"), "read_only", /type tool/],
  ["attribute_applies", "warning", stage("shape=tab, tool_hooks.post=x"), "tool_hooks.post", /type prompt/],
  ["attribute_applies", "warning", stage("shape=diamond, max_retries=2"), "max_retries", /type conditional/],
  ["attribute_applies", "warning", stage("idempotent=false"), "idempotent", /parallelogram/],
  ["attribute_applies", "warning", stage("script=make", "tool_hooks.pre=x"), "tool_hooks.pre", /in the graph/],
  ["attribute_applies", "warning", stage("", "node [max_parallel=2]"), "max_parallel", /in these defaults/],
  ["attribute_applies", "warning", edge("freeform=true"), "freeform", /no human gate/],
  ["attribute_applies", "warning", edge("fidelity=full"), "fidelity", /no LLM stage/],
  ["attribute_known", "warning", stage("goal_gaet=true"), "goal_gaet", /Did you mean `goal_gate`/],
  ["attribute_known", "warning", edge("goal_gate=true"), "goal_gate", /Move it to a node/],
  ["attribute_known", "warning", stage("", "max_retries=2"), "max_retries", /default_max_retries/],
  ["attribute_known", "warning", stage("", "subgraph { goal=G }"), "goal", /out of the subgraph/],
  ["attribute_known", "warning", stage("loop_max=3"), "loop_max", /another runner's/],
  ["attribute_value", "error", stage("timeout=soon"), "timeout", /duration/],
  ["attribute_value", "error", stage("goal_gate=ture"), "goal_gate", /true or false/],
  ["attribute_value", "error", stage("max_retries=-1"), "max_retries", /whole number/],
  ["attribute_value", "unrunnable", stage("shape=hexagon, mode=freefrom"), "mode", /Did you mean `freeform`/],
  ["attribute_value", "unrunnable", stage("reasoning_effort=hihg"), "reasoning_effort", /Did you mean `high`/],
  ["fidelity_valid", "warning", stage("fidelity=summary"), "fidelity", /summary:low/],
  ["retry_target_exists", "warning", stage("retry_target=Start"), "retry_target", /Did you mean `start`/],
  ["goal_gate_has_retry", "warning", stage("goal_gate=true"), "goal_gate", /retry_target/],
  ["prompt_on_llm_nodes", "warning", "a; start -> a -> exit", "a;", /prompt=/],
  ["file_exists", "unrunnable", stage("prompt=@plan.md"), "prompt", /plan\.md/],
  ["file_exists", "unrunnable", stage("shape=house"), "a [", /names none/],
  ["dead_end", "warning", `${three} -> b -> exit a -> c [label=x]`, "c [", /No edge leaves `c`/],
  ["endless_loop", "warning", `${three} -> exit a -> b -> c -> b [label=x]`, "b [", /No route leads from `b`/],
  ["ambiguous_edges", "warning", `${three} -> b -> exit a -> c -> exit`, "a -> c", /only one is taken/],
  [
    "parallel_join",
    "warning",
    `a [shape=component] z [shape=Msquare] ${three} -> {b c} b -> exit c -> z`,
    "a [",
    /never meet/,
  ],
  ["parallel_join", "warning", stage("shape=tripleoctagon"), "a [", /fan-in/],
  ["gate_choices", "warning", stage("shape=hexagon, default_choice=nope"), "default_choice", /names no edge/],
  [
    "gate_choices",
    "warning",
    'a [shape=hexagon] b [label=B] start -> a b -> exit a -> b [label="[A] x"] a -> exit [label="a) y"]',
    'label="a)',
    /key A/,
  ],
  ["variable_defined", "warning", stage('prompt="One\nFix $ticket."'), "$ticket", /`ticket`.*--var ticket=/],
  ["variable_defined", "warning", stage('prompt="$response.nobody"'), "$response", /names no node/],
  ["variable_defined", "warning", edge('condition="score > $least"'), "$least", /--var least=/],
  ["variable_defined", "warning", stage("", 'goal="Fix $context.repo"'), "$context.repo", /--var repo=/],
  ["variable_defined", "unrunnable", stage("", 'goal="$task"'), "$task", /--var task=/],
];

describe("lint", () => {
  it.each(FAULTS)("%s gives one %s for %j", (rule, severity, body, pointedAt, words) => {
    const diagnostics = diagnosticsOf(body);
    expect(diagnostics).toMatchObject([{ rule, severity: severity === "unrunnable" ? "warning" : severity }]);
    const [{ line, column, excerpt, message, fix }] = diagnostics;
    expect(excerpt).toBe(withEnds(body).split("\n")[line - 1]);
    expect(excerpt.slice(column - 1, column - 1 + pointedAt.length)).toBe(pointedAt);
    expect(`${message} ${fix}`).toMatch(words);
    expect(fix).not.toBe("");
    expect(preparePipeline(withEnds(body), { purpose: "run" }).ok).toBe(severity === "warning");
  });

  it("asks for a start and an exit", () => {
    expect(preparePipeline("digraph {}").diagnostics.map(({ rule }) => rule)).toEqual(["start_node", "terminal_node"]);
  });

  it.each([
    ["a node that only a retry target reaches", stage("retry_target=fix", "fix [label=F] fix -> a")],
    ["a node whose every edge has a condition", edge('condition="context.ready=true"')],
    ["a restart from the start", "a [label=A] start -> a -> exit a -> start [loop_restart=true, label=Again]"],
    ["a goal gate with a failure route", stage("goal_gate=true", 'a -> a [condition="outcome=fail"]')],
    ["an author's own outcome word", edge('condition="outcome=skip || outcome=needs_work"')],
    ["a command's own variables", stage(`script="for ctx in a; do jq --argjson params 1 '$params.x' $ctx.json; done"`)],
    ["Graphviz's attributes", stage('fillcolor=red, URL="x", shape=note', "rankdir=LR")],
    [
      "defaults that only some types use",
      `node [prompt=Go, timeout=5m] b [shape=diamond] ${stage("", "a -> b -> exit [label=x]")}`,
    ],
    [
      "shell in a prompt",
      stage('prompt="for f in *; do n=$(wc $f); echo $n $HOME $1; done {{ title }} $context.later"'),
    ],
    ["a retry target that a variable names", stage('retry_target="$again"', 'vars="again=a"')],
    ["a class that a shared stylesheet has and this graph lacks", stage("", 'model_stylesheet=".hard { model: m }"')],
  ])("has nothing to say about %s", (_what, body) => {
    expect(diagnosticsOf(body, { purpose: "run" })).toEqual([]);
  });

  it("leaves a custom handler's attributes to it", () => {
    expect(diagnosticsOf(stage("type=mine, anything=1"), { handlerTypes: ["mine"] })).toEqual([]);
  });

  it("names the variable, the line and the flag of an input that nobody gave", () => {
    const body = 'vars=ticket\na [prompt="Fix $ticket"] start -> a -> exit';
    const message = expect.stringMatching(/`ticket`.*--var ticket=/);
    expect(diagnosticsOf(body, { purpose: "run" })).toMatchObject([{ severity: "error", line: 3, message }]);
    expect(diagnosticsOf(body)).toMatchObject([{ severity: "info" }]);
    expect(diagnosticsOf(body, { purpose: "run", variables: { ticket: "" } })).toEqual([]);
  });

  it("reports a mistake in a block of defaults once", () => {
    expect(diagnosticsOf(`node [timeout=soon] ${three} -> b -> c -> exit`)).toHaveLength(1);
  });

  it("puts the caret under the fault, after tabs and wide characters", () => {
    const [, excerpt, caret] = formatDiagnostic(preparePipeline("digraph {\t日本 ] }").diagnostics[0]).split("\n");
    expect([excerpt, caret]).toEqual(["  1 | digraph {\t日本 ] }", "    |          \t     ^"]);
  });
});
