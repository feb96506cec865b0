const LONGEST_ID = 40;

/** DOT's keywords, the ends of a pipeline, and the names of the stages and folders that a goal's run has anyway. */
const RESERVED =
  /^(digraph|graph|subgraph|node|edge|strict|start|exit|end|plan|approve|comment|work|stuck|artifacts|check_goal|(fork|join)_\d+|recheck_.*|\d.*)$/;

/** What a model calls a subtask, as a name that is safe for a node, a folder and a shell. It is empty if nothing is left. */
export function subtaskId(written: string): string {
  const words =
    written
      .normalize("NFKC")
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const name = shortened(words.join("_"));
  return RESERVED.test(name) ? shortened(`task_${name}`) : name;
}

function shortened(name: string): string {
  return [...name].slice(0, LONGEST_ID).join("").replace(/_$/, "");
}
