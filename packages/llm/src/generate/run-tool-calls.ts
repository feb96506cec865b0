import { untilAborted } from "../errors/abort.js";
import { InvalidToolCallError } from "../errors/errors.js";
import type { ToolCall, ToolResult } from "../model/content.js";
import { validate } from "../schema/validate.js";
import type { Tool, ToolContext } from "./tool.js";
import type { RepairToolCall } from "./types.js";

interface ToolRunContext extends Omit<ToolContext, "toolCallId"> {
  tools: readonly Tool[];
  repair: RepairToolCall | undefined;
}

type Checked = { tool: Tool; input: unknown } | InvalidToolCallError;

async function check(call: ToolCall, tools: readonly Tool[]): Promise<Checked> {
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool) {
    const names = tools.map(({ name }) => name).join(", ");
    return new InvalidToolCallError(`Unknown tool: ${call.name}. The tools are: ${names}.`, call);
  }
  if (call.argumentsError) return new InvalidToolCallError(call.argumentsError, call);
  // A copy, so that a tool that changes its input does not rewrite the conversation.
  const validated = await validate(tool.schema ?? tool.parameters, structuredClone(call.arguments));
  if (validated.problem === undefined) return { tool, input: validated.value };
  return new InvalidToolCallError(`Invalid arguments for ${call.name}: ${validated.problem}`, call);
}

async function checkOrRepair(
  toolCall: ToolCall,
  { tools, repair }: ToolRunContext,
  context: ToolContext,
): Promise<Checked> {
  const error = await check(toolCall, tools);
  if (!repair || !(error instanceof InvalidToolCallError)) return error;
  try {
    const repaired = await repair({ ...context, toolCall, error });
    return repaired
      ? await check({ id: toolCall.id, name: repaired.name, arguments: repaired.arguments }, tools)
      : error;
  } catch (cause) {
    return new InvalidToolCallError(`${error.message} (A repair failed too: ${cause})`, toolCall);
  }
}

async function runToolCall(call: ToolCall, run: ToolRunContext): Promise<ToolResult> {
  const context: ToolContext = { toolCallId: call.id, messages: run.messages, abortSignal: run.abortSignal };
  try {
    const checked = await checkOrRepair(call, run, context);
    if (checked instanceof InvalidToolCallError) throw checked;
    if (!checked.tool.execute) throw new Error(`The tool ${checked.tool.name} cannot be run here.`);
    run.abortSignal.throwIfAborted();
    const output = (await checked.tool.execute(checked.input, context)) ?? "";
    // Through JSON, so that the conversation holds plain data, and a value that JSON cannot hold fails this call only.
    const content: unknown = typeof output === "string" ? output : JSON.parse(JSON.stringify(output));
    return { toolCallId: call.id, content, isError: false };
  } catch (error) {
    return { toolCallId: call.id, content: error instanceof Error ? error.message : String(error), isError: true };
  }
}

/** Runs calls at the same time. Each gets a result, in the order of the calls, whether it succeeds or not. */
export function runToolCalls(calls: readonly ToolCall[], run: ToolRunContext): Promise<ToolResult[]> {
  return untilAborted(Promise.all(calls.map((call) => runToolCall(call, run))), run.abortSignal);
}
