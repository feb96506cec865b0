// An agent that acts out a script over the Agent Client Protocol: node scripted-agent.mjs SCRIPT_JSON [LOG_FILE]
// The script has `turns`, which answer prompts in order, or `rules`, of which the first whose `when` matches does.
// Each is a list of steps. It uses no SDK, so that it starts at once and checks our side against the wire format.
import { spawn, spawnSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const [scriptJson, logFile] = process.argv.slice(2);
const { turns = [], rules = [], canLoad = true, isLost = false, options, replay = [] } = JSON.parse(scriptJson);

/** JSON-RPC on a pair of streams. */
function peer(input, output, methods = {}) {
  const waiting = new Map();
  let nextId = 0;
  const send = (message) => output.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  createInterface({ input }).on("line", async (line) => {
    const { id, method, params, result } = JSON.parse(line);
    if (!method) return waiting.get(id)(result);
    if (logFile) appendFileSync(logFile, `${JSON.stringify({ method, params, pid: process.pid })}\n`);
    const answer = await Promise.resolve(methods[method](params)).then(
      (value) => ({ result: value ?? {} }),
      (error) => ({ error }),
    );
    if (id !== undefined) send({ id, ...answer });
  });
  return {
    notify: (method, params) => send({ method, params }),
    ask: (method, params) =>
      new Promise((resolve) => {
        waiting.set(++nextId, resolve);
        send({ id: nextId, method, params });
      }),
  };
}

let session;
let tools;
let onCancel;
let calls = 0;
const update = (body) => client.notify("session/update", { sessionId: session.sessionId, update: body });
const logged = () => (logFile && existsSync(logFile) ? readFileSync(logFile, "utf8") : "");

async function connectTools() {
  const [{ command, args }] = session.mcpServers;
  const bridge = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
  const server = peer(bridge.stdout, bridge.stdin);
  const clientInfo = { name: "scripted", version: "1" };
  await server.ask("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  return server;
}

async function call(toolCall, asks, perform) {
  const toolCallId = `call-${++calls}`;
  update({ sessionUpdate: "tool_call", toolCallId, title: "", kind: toolCall.kind, rawInput: {} });
  update({ sessionUpdate: "tool_call_update", toolCallId, ...toolCall });
  const choices = ["allow_always", "allow_once", "reject_once"].map((kind) => ({ optionId: kind, name: kind, kind }));
  const question = { sessionId: session.sessionId, toolCall: { toolCallId }, options: choices };
  const isAllowed =
    !asks || (await client.ask("session/request_permission", question)).outcome.optionId === "allow_once";
  const content = [{ type: "content", content: { type: "text", text: isAllowed ? await perform() : "Refused." } }];
  update({ sessionUpdate: "tool_call_update", toolCallId, status: isAllowed ? "completed" : "failed", content });
}

async function prompt({ prompt: [{ text }] }) {
  const rule = rules.find(({ when }) => new RegExp(when, "s").test(text));
  const steps = rule?.steps ?? turns[logged().split('"method":"session/prompt"').length - 2] ?? turns.at(-1);
  const cancelled = new Promise((resolve) => {
    onCancel = resolve;
  });
  for (const step of steps) {
    if (step.say) update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text: step.say } });
    if (step.update) update(step.update);
    if (step.cost)
      update({ sessionUpdate: "usage_update", used: 1000, size: 9000, cost: { currency: "USD", ...step.cost } });
    if (step.run) {
      const toolCall = { kind: "execute", title: step.run, rawInput: { command: step.run } };
      await call(toolCall, step.asks, () => spawnSync("bash", ["-c", step.run], { encoding: "utf8" }).stdout);
    }
    if (step.tool) {
      const perform = async () => {
        tools ??= await connectTools();
        return (await tools.ask("tools/call", { name: step.tool, arguments: step.args })).content[0].text;
      };
      const toolCall = { kind: "other", title: `mcp__attractor__${step.tool}`, rawInput: step.args, _meta: step.meta };
      await (step.isUntold ? perform() : call(toolCall, true, perform));
    }
    if (step.waits) return cancelled.then(() => ({ stopReason: step.waits }));
    if (step.exit !== undefined) process.exit(step.exit);
    if (step.error) throw step.error;
    if (step.reply) return { stopReason: "end_turn", ...step.reply };
  }
  return { stopReason: "end_turn" };
}

const client = peer(process.stdin, process.stdout, {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: { loadSession: canLoad } }),
  "session/new"(params) {
    session = { ...params, sessionId: `session-${process.pid}` };
    return { sessionId: session.sessionId, configOptions: options };
  },
  async "session/load"(params) {
    if (isLost) throw { code: -32002, message: "No such session" };
    session = params;
    replay.forEach(update);
    return { configOptions: options };
  },
  "session/set_config_option"({ configId, value }) {
    options.find(({ id }) => id === configId).currentValue = value;
    return { configOptions: options };
  },
  "session/prompt": prompt,
  "session/cancel": () => onCancel?.(),
});
process.stdin.on("end", () => process.exit());
