import { isAbsolute, relative, resolve } from "node:path";
import { isInside } from "@attractor/agent/internal";
import { canChangeFiles } from "../language/graph/node-kinds.js";
import type { PipelineSource } from "../language/graph/pipeline.js";
import { readPipelineSource, readText } from "../language/read-source.js";
import { LIMITS } from "../language/text/limits.js";
import { own } from "../language/text/own.js";
import type { StageContext } from "../stages/context/stage-context.js";
import { realOrResolved } from "../workspace/project.js";
import { stampOf, statAt } from "../workspace/stat-at.js";
import type { RunScope } from "./run-scope.js";

/**
 * Names the children that lie in a workspace by their place in it, where any copy of the workspace has them too.
 * `from` is the folder that their paths have been relative to.
 */
export function withChildrenIn(workspace: string, from: string, source: PipelineSource): PipelineSource {
  const children = Object.entries(source.children).map(([name, child]): [string, PipelineSource] => {
    const file = realOrResolved(resolve(from, child.path));
    const path = isInside(file, workspace) ? relative(workspace, file) : file;
    return [name, { ...withChildrenIn(workspace, from, child), path }];
  });
  return { ...source, children: Object.fromEntries(children) };
}

/** Watches the files of the run's child pipelines. The returned function lists those that the stage has written to. */
export async function watchChildFiles(run: RunScope, stage: StageContext): Promise<() => string[] | undefined> {
  const { node, workspace } = stage;
  const paths = descendantsOf(run.ledger.history.started.source).map(({ path }) => path);
  if (paths.length === 0 || run.settings.simulate || !canChangeFiles(node.type)) return () => undefined;
  const stamps = (): string[] => paths.map((path) => stampOf(resolve(workspace, path)));
  const before = await stage.remember("child files", stamps);
  return () => {
    const after = stamps();
    const written = paths.filter((_, index) => after[index] !== before[index]);
    return written.length > 0 ? written : undefined;
  };
}

/** The pipeline that a manager node runs: as the run found it, or if it is generated, as it is when first reached. */
export async function childSourceOf(run: RunScope, stage: StageContext): Promise<PipelineSource> {
  const { childFile = "", generated } = stage.node.manager;
  if (generated) return stage.remember("generated child", () => readGenerated(run, stage, childFile));
  const source = own(run.ledger.history.started.source.children, childFile);
  if (!source) throw new Error("it has no child pipeline; name one with stack.child_dotfile");
  await stage.remember("child is as it was", () => refuseRewritten(run, stage, source));
  return source;
}

/** A model may have written it, so it can name no file outside the workspace. */
async function readGenerated(run: RunScope, { workspace }: StageContext, file: string): Promise<PipelineSource> {
  if (run.depth >= LIMITS.nesting) throw new Error(`child pipelines may be nested only ${LIMITS.nesting} levels deep`);
  const refuse = (path: string): string | undefined =>
    isInside(realOrResolved(path), workspace) ? undefined : "a generated child may read only from the workspace";
  const path = resolve(workspace, file);
  const refusal = refuse(path) ?? (statAt(path)?.isFile() ? undefined : "no stage has written such a file");
  if (refusal !== undefined) throw new Error(`its generated child ${path} cannot be read: ${refusal}`);
  return withChildrenIn(workspace, workspace, await readPipelineSource(path, { refuse }));
}

/** What a person edits between stages is for their next run. What a stage wrote was meant for this one. */
async function refuseRewritten(run: RunScope, { node, workspace }: StageContext, child: PipelineSource): Promise<void> {
  const stages = [...run.ledger.history.stages.values()];
  for (const { path, text } of [child, ...descendantsOf(child)]) {
    const writer = stages.findLast(({ childFilesWritten }) => childFilesWritten?.includes(path));
    const file = resolve(workspace, path);
    if (!writer || !statAt(file)?.isFile() || (await readText(file)) === text) continue;
    const place = isAbsolute(path) ? "have the file written in the workspace" : `stack.child_dotfile="${path}"`;
    throw new Error(
      `${writer.node} rewrote the child pipeline ${path}, which the run had read when it started. To run what a ` +
        `stage writes, give ${path === child.path ? node.id : "the node that runs it"} stack.child_generated=true and ${place}`,
    );
  }
}

function descendantsOf({ children }: PipelineSource): PipelineSource[] {
  return Object.values(children).flatMap((child) => [child, ...descendantsOf(child)]);
}
