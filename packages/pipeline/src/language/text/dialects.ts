import { own } from "./own.js";

type Spellings = Readonly<Record<string, string>>;

/** Other runners' spellings, in lower case, and ours for each. No other module knows any of them. */
export const dialects = {
  graphAttributes: {
    agent_tool: "agent",
    backend: "agent",
    model: "llm_model",
    default_model: "llm_model",
    provider: "llm_provider",
    default_provider: "llm_provider",
    stylesheet: "model_stylesheet",
    default_max_retry: "default_max_retries",
    max_node_visits: "max_visits",
    context_fidelity_default: "default_fidelity",
    context_thread_default: "default_thread_id",
    default_thread: "default_thread_id",
    thread_id: "default_thread_id",
    inputs: "vars",
  },
  nodeAttributes: {
    agent_tool: "agent",
    backend: "agent",
    handler: "type",
    llm_prompt: "prompt",
    script: "tool_command",
    command: "tool_command",
    model: "llm_model",
    provider: "llm_provider",
    max_retry: "max_retries",
    max_node_visits: "max_visits",
    max_agent_turns: "max_turns",
    context_fidelity: "fidelity",
    default_choice: "human.default_choice",
    question_type: "mode",
    graph_ref: "stack.child_dotfile",
    subgraph_ref: "stack.child_dotfile",
    sub_pipeline: "stack.child_dotfile",
    "stack.child_workflow": "stack.child_dotfile",
  },
  edgeAttributes: {
    context_fidelity: "fidelity",
  },
  shapes: {
    trapezium: "loop.begin",
    invtrapezium: "loop.end",
  },
  /** Markers that count only in a graph that has no other start, or no other exit. */
  terminalShapes: { circle: "start", doublecircle: "exit" },
  types: {
    agent: "codergen",
    agent_loop: "codergen",
    llm: "codergen",
    one_shot: "prompt",
    command: "tool",
    script: "tool",
    shell: "tool",
    human: "wait.human",
    fan_out: "parallel",
    "parallel.fan_out": "parallel",
    fan_in: "parallel.fan_in",
    subgraph: "stack.manager_loop",
    sub_pipeline: "stack.manager_loop",
  },
  /** Values of the attributes that take one of a few words. */
  words: {
    yesno: "yes_no",
    confirm: "confirmation",
    multiple_choice: "choice",
    free_text: "freeform",
    text: "freeform",
    all: "wait_all",
    any: "first_success",
    any_success: "first_success",
    bash: "shell",
    sh: "shell",
  },
  providers: { google: "gemini" },
  agents: {
    api: "attractor",
    native: "attractor",
    acp: "cli",
    "claude-code": "claude",
    claude_code: "claude",
    "codex-cli": "codex",
    "gemini-cli": "gemini",
  },
  outcomes: {
    succeeded: "success",
    failed: "fail",
    failure: "fail",
    partial: "partial_success",
    partially_succeeded: "partial_success",
  },
  contextKeys: {
    preferred_next_label: "preferred_label",
    tool_stdout: "tool.output",
    "tool.stdout": "tool.output",
    tool_output: "tool.output",
    "command.output": "tool.output",
    tool_stderr: "tool.stderr",
    "command.stderr": "tool.stderr",
    tool_exit_code: "tool.exit_code",
    human_response: "human.gate.text",
    "human.note": "human.gate.text",
    loop_restart_count: "internal.loop_restart_count",
  },
  /** What may come before the first dot of a variable's name. */
  variablePrefixes: { ctx: "context.", graph: "context.graph.", inputs: "", params: "", vars: "" },
  statusFields: {
    status: "outcome",
    preferred_next_label: "preferred_label",
    suggested_next: "suggested_next_ids",
  },
} as const satisfies Record<string, Spellings>;

/** Other runners' attributes that only describe, or tune their own machinery. Leaving them out changes no route. */
export const inertAttributes: ReadonlySet<string> = new Set([
  "agent_mode",
  "collect_browser_artifacts",
  "description",
  "is_codergen",
  "node_type",
  "provenance_version",
]);

/** Other runners' attributes that do something that we do not, each with what to use here. */
export const unsupportedAttributes: Spellings = {
  error_policy: "Use join_policy: wait_all, all_success or first_success.",
  loop_id: "Draw the loop as an edge back, with a condition.",
  loop_max: "Use max_visits.",
  loop_until_file_contains: "Test the file in a tool node, and route on its outcome.",
  loop_restart_persist_keys: "Keep what must outlive a restart in a file.",
  loop_restart_signature_limit: "Use max_visits.",
  max_restarts: "Use max_visits.",
  max_tokens: "A reply may be as long as the model allows. Bound a run with max_cost or max_tokens_total.",
  outputs: "Check for the files in a tool node.",
  project_memory: "An agent always reads the project's instructions.",
  require_status: "A verdict is required of every stage that can change files, or whose routes test it.",
  selection: "Routes are never random. Choose by conditions, labels or weights.",
  "stack.child_dot_source": "Put the child in a file, and name it with stack.child_dotfile.",
  stall_timeout: "No idle timer ends a run. Use timeout on a node, or max_duration.",
};

const DRAW_THE_LOOP = "Draw the loop as an edge back with a condition, and bound it with max_visits.";

/** Other runners' types that have no handler here, each with what to use. */
export const unsupportedTypes: Spellings = { "loop.begin": DRAW_THE_LOOP, "loop.end": DRAW_THE_LOOP };

/** Other names for the fields of a status file, each with ours. */
export const statusFieldAliases: Spellings = dialects.statusFields;

/** The variables that hold the path of a stage's status file, in a command's environment and in a prompt. */
export const statusFileVariables: readonly string[] = [
  "ATTRACTOR_STATUS_FILE",
  "KILROY_STAGE_STATUS_PATH",
  "KILROY_STAGE_STATUS_FALLBACK_PATH",
];

/** The variables that hold the run's id. */
export const runIdVariables: readonly string[] = ["ATTRACTOR_RUN_ID", "KILROY_RUN_ID"];

/** Our spelling of a word, in lower case. */
export function translate(spellings: Spellings, word: string): string {
  const lower = word.trim().toLowerCase();
  return own(spellings, lower) ?? lower;
}

/** An outcome as it is compared: `Succeeded` is `success`, and an author's own `Needs Work` is `needs_work`. */
export function normalizeOutcomeWord(word: string): string {
  return translate(dialects.outcomes, word.trim().replace(/[\s-]+/g, "_"));
}

/** A key as the context holds it: without `context.`, and in our spelling. An author's own keys keep their case. */
export function normalizeContextKey(key: string): string {
  const bare = key.replace(/^(context|ctx)\./i, "");
  const ours = translate(dialects.contextKeys, bare);
  const isBuiltIn = /^(outcome|preferred_label|tool\.(output|stderr|exit_code)|human\.gate\.\w+)$/.test(ours);
  return isBuiltIn || ours !== bare.toLowerCase() ? ours : bare;
}
