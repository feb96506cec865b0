/** Gives each node's outcomes in turn, like the engine's own suite. The last repeats, and a node with none succeeds. */
export const handlers = {
  codergen({ pipeline, node, folder }) {
    const outcomes = [JSON.parse(pipeline.variables.script)[node.id] ?? "success"].flat();
    const execution = Number(/\d+$/.exec(folder)[0]);
    const next = outcomes[Math.min(execution, outcomes.length) - 1];
    return typeof next === "string" ? { status: next, failureReason: `${node.id} said ${next}` } : next;
  },
};
