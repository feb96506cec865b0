/** Gives each node's outcomes in turn, like the engine's own suite. The last repeats, and a node with none succeeds. */
function scripted({ pipeline, node, folder }) {
  const outcomes = [JSON.parse(pipeline.variables.script)[node.id] ?? "success"].flat();
  const execution = Number(/\d+$/.exec(folder)[0]);
  const next = outcomes[Math.min(execution, outcomes.length) - 1];
  return typeof next === "string" ? { status: next, failureReason: `${node.id} said ${next}` } : next;
}

export const handlers = { codergen: scripted, tool: scripted, "wait.human": scripted };
