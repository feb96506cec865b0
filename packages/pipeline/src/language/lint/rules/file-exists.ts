import { fileAttributes, isScriptName, referencedFile, scriptsOf } from "../../graph/file-references.js";
import type { LintFinding } from "../../graph/finding.js";
import type { GraphElement } from "../../graph/graph.js";
import type { PipelineSource } from "../../graph/pipeline.js";
import { own } from "../../text/own.js";
import type { LintRule } from "../lint-rule.js";

export const fileExists: LintRule = {
  name: "file_exists",
  *apply(graph, { stages, source }) {
    // What was read from a file is not a reference, whatever it starts with.
    const contents = new Set(Object.values(source.files).map(referencedFile));

    function* missingFiles({ attributes }: GraphElement, names: readonly string[]): Generator<LintFinding> {
      for (const attribute of names) {
        const file = referencedFile(attributes[attribute]);
        if (file && !contents.has(file) && looksLikePath(file)) yield { ...unreadable(file, source), attribute };
      }
    }

    yield* missingFiles(graph, fileAttributes.graph);
    for (const script of scriptsOf(graph)) {
      if (!isScriptName(script)) {
        const message = `The script ${script} is not in the pipeline's folder or below it.`;
        yield {
          severity: "error",
          message,
          fix: "Move it there, and name it like checks/gate.sh.",
          attribute: "scripts",
        };
      } else if (own(source.files, script) === undefined) yield { ...unreadable(script, source), attribute: "scripts" };
    }
    for (const { node, stage } of stages) {
      for (const finding of missingFiles(node, fileAttributes.node)) yield { ...finding, node };
      if (stage.type !== "stack.manager_loop") continue;

      const attribute = "stack.child_dotfile";
      const { childFile, autostart, generated } = stage.manager;
      if (childFile === undefined && autostart) {
        const message = `\`${node.id}\` supervises a child pipeline, but names none.`;
        yield { severity: "unrunnable", message, fix: `Add ${attribute}="child.dot".`, node };
      } else if (childFile !== undefined && !generated && !own(source.children, childFile)) {
        yield { ...unreadable(childFile, source), attribute, ...(node.attributes[attribute] && { node }) };
      }
    }
  },
};

/** "@alice asked for this" is a sentence, but "@my prompts/plan.md" is a path. */
function looksLikePath(text: string): boolean {
  return !/\s/.test(text) || /^[^/]{0,30}\/.*\.\w{1,4}$/.test(text);
}

function unreadable(file: string, source: PipelineSource): LintFinding {
  const reason = own(source.files, file)?.trim() === "" ? "it is empty" : own(source.unreadable, file);
  return {
    severity: "unrunnable",
    message: `Cannot read ${file}: ${reason ?? "it is not part of the source"}.`,
    fix: reason
      ? "Check the path, which is relative to the pipeline's own file."
      : "Load the pipeline with readPipelineSource or sourceFromText, which read the files that it names.",
  };
}
