import { reasoningEfforts } from "@attractor/llm/internal";
import { readAutoApproval, readVerification } from "../../stages/verification/read-verification.js";
import { VARIABLE_PREFIX } from "./attribute-names.js";
import type { AttributeReader } from "./attribute-reader.js";
import { dialects } from "./dialects.js";
import { childFileOf } from "./file-references.js";
import { type Graph, type GraphNode, own } from "./graph.js";
import type { NodeType } from "./node-types.js";
import type {
  Backoff,
  GateSettings,
  LlmSettings,
  ManagerSettings,
  ParallelSettings,
  PipelineEdge,
  PipelineNode,
} from "./pipeline.js";
import { retryPolicies, retryPolicyNames } from "./retry-policies.js";

const GATE: GateSettings = { mode: "choice" };
const PARALLEL: ParallelSettings = { joinPolicy: "wait_all", maxParallel: 4, workspace: "shared" };
const MANAGER: ManagerSettings = {
  childVariables: {},
  autostart: true,
  pollIntervalMs: 45_000,
  maxCycles: 1000,
  actions: ["observe", "wait"],
  steerCooldownMs: 120_000,
};

/** The settings that a graph passes down to its nodes. */
export interface NodeDefaults {
  readonly graph: Graph;
  readonly ids: ReadonlySet<string>;
  readonly maxRetries: number;
  readonly backoff: Backoff;
  readonly continueOnFailure: boolean;
  readonly protect: readonly string[];
  readonly childWorkdir?: string;
  readonly llm: Partial<LlmSettings>;
}

export function readNodeDefaults(graph: Graph, read: AttributeReader): NodeDefaults {
  const policy = retryPolicies[read.word("retry_policy", retryPolicyNames) ?? "none"];
  return {
    graph,
    ids: new Set(graph.nodes.map(({ id }) => id)),
    maxRetries: read.count("default_max_retries", 0) ?? policy.maxRetries,
    backoff: policy.backoff,
    continueOnFailure: readContinueOnFailure(read) ?? false,
    protect: read.list("protect"),
    childWorkdir: read.text("stack.child_workdir"),
    llm: {
      ...readModelSettings(read, {}),
      fidelity: read.fidelity("default_fidelity"),
      defaultThreadId: read.text("default_thread_id"),
      autoStatus: read.boolean("auto_status"),
    },
  };
}

/** Reads a node. Settings for another kind of node keep their defaults, so a custom handler may reuse their names. */
export function readNode(
  node: GraphNode,
  { type, variant }: NodeType,
  edges: readonly PipelineEdge[],
  read: AttributeReader,
  defaults: NodeDefaults,
): PipelineNode {
  const policyName = read.word("retry_policy", retryPolicyNames);
  const policy = policyName ? retryPolicies[policyName] : defaults;
  const { command, timeoutMs } = variant === "wait" ? readWait(read) : readCommand(read, type);
  return {
    id: node.id,
    type,
    // `\N` is how Graphviz writes "the node's id".
    label: read.verbatim("label")?.replaceAll("\\N", () => node.id) ?? node.id,
    prompt: read.verbatim("prompt") ?? "",
    command,
    timeoutMs,
    edges,
    goalGate: read.boolean("goal_gate") ?? false,
    maxRetries: read.count("max_retries", 0) ?? policy.maxRetries,
    backoff: policy.backoff,
    allowPartial: read.boolean("allow_partial") ?? false,
    retryTargets: readRetryTargets(read, defaults.ids),
    continueOnFailure: readContinueOnFailure(read) ?? defaults.continueOnFailure,
    idempotent: read.boolean("idempotent") ?? true,
    maxVisits: read.count("max_visits", 0) || undefined,
    protect: [...defaults.protect, ...read.list("protect")],
    outputKey: read.text("output_key")?.replace(/^context\./, ""),
    queue: read.text("queue"),
    llm: {
      tools: variant !== "prompt",
      readOnly: read.boolean("read_only") ?? false,
      fidelity: read.fidelity("fidelity") ?? defaults.llm.fidelity,
      threadId: read.text("thread_id"),
      defaultThreadId: defaults.llm.defaultThreadId ?? node.subgraphClasses?.at(-1),
      autoStatus: read.boolean("auto_status") ?? defaults.llm.autoStatus ?? false,
      ...readModelSettings(read, defaults.llm),
    },
    verification: type === "codergen" || type === "verify" ? readVerification(read) : undefined,
    gate: type === "wait.human" ? readGate(read) : GATE,
    parallel: type === "parallel" ? readParallel(read) : PARALLEL,
    manager: type === "stack.manager_loop" ? readManager(node, read, defaults) : MANAGER,
    attributes: node.attributes,
    position: node.position ?? { line: 1, column: 1 },
  };
}

export function readRetryTargets(read: AttributeReader, ids: ReadonlySet<string>): string[] {
  const targets = [read.text("retry_target"), read.text("fallback_retry_target")];
  return targets.flatMap((id) => (id !== undefined && ids.has(id) ? id : []));
}

function readContinueOnFailure(read: AttributeReader): boolean | undefined {
  const word = read.word("on_failure", ["stop", "continue"]);
  return word && word === "continue";
}

/** A timeout of zero is none. */
function readCommand(read: AttributeReader, type: string): Pick<PipelineNode, "command" | "timeoutMs"> {
  const isPython = type === "tool" && read.word("language", ["shell", "python"]) === "python";
  const script = isPython ? read.verbatim("tool_command") : undefined;
  const command = script ? `python3 -c '${script.replaceAll("'", "'\\''")}'` : read.command("tool_command");
  return { command: command ?? "", timeoutMs: read.duration("timeout") || undefined };
}

function readWait(read: AttributeReader): Pick<PipelineNode, "command" | "timeoutMs"> {
  const durationMs = read.duration("duration");
  if (durationMs === undefined) return { command: "" };
  return { command: `sleep ${durationMs / 1000}`, timeoutMs: durationMs + 60_000 };
}

function readModelSettings(
  read: AttributeReader,
  inherited: Partial<LlmSettings>,
): Omit<LlmSettings, "tools" | "readOnly" | "autoStatus"> {
  const provider = read.text("llm_provider")?.toLowerCase();
  return {
    model: read.text("llm_model") ?? inherited.model,
    provider: provider ? (own(dialects.providers, provider) ?? provider) : inherited.provider,
    reasoningEffort: read.word("reasoning_effort", reasoningEfforts) ?? inherited.reasoningEffort,
    maxTurns: read.count("max_turns", 0) || inherited.maxTurns,
    preToolHook: read.command("tool_hooks.pre") ?? inherited.preToolHook,
    postToolHook: read.command("tool_hooks.post") ?? inherited.postToolHook,
  };
}

function readGate(read: AttributeReader): GateSettings {
  return {
    mode: read.word("mode", ["choice", "yes_no", "confirmation", "freeform"]) ?? GATE.mode,
    defaultChoice: read.text("human.default_choice"),
    autoApproveConfidence: readAutoApproval(read),
  };
}

function readParallel(read: AttributeReader): ParallelSettings {
  return {
    joinPolicy: read.word("join_policy", ["wait_all", "all_success", "first_success"]) ?? PARALLEL.joinPolicy,
    maxParallel: read.count("max_parallel", 1) ?? PARALLEL.maxParallel,
    workspace: read.word("workspace", ["shared", "merge", "pick"]) ?? PARALLEL.workspace,
  };
}

function readManager(node: GraphNode, read: AttributeReader, defaults: NodeDefaults): ManagerSettings {
  const variables = Object.entries(node.attributes).filter(([name]) => name.startsWith(VARIABLE_PREFIX));
  const actions = read
    .list("manager.actions")
    .flatMap((action) => read.word("manager.actions", ["observe", "steer", "wait"], action) ?? []);
  return {
    childFile: childFileOf(node, defaults.graph),
    childWorkdir: read.text("stack.child_workdir") ?? defaults.childWorkdir,
    childVariables: Object.fromEntries(variables.map(([name, value]) => [name.slice(VARIABLE_PREFIX.length), value])),
    autostart: read.boolean("stack.child_autostart") ?? MANAGER.autostart,
    pollIntervalMs: read.duration("manager.poll_interval") ?? MANAGER.pollIntervalMs,
    maxCycles: read.count("manager.max_cycles", 1) ?? MANAGER.maxCycles,
    stopCondition: read.condition("manager.stop_condition"),
    actions: actions.length > 0 ? actions : MANAGER.actions,
    steerCooldownMs: read.duration("manager.steer_cooldown") ?? MANAGER.steerCooldownMs,
  };
}
