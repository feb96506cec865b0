import { existsSync, realpathSync } from "node:fs";
import { type DrawnRun, drawPipeline, type RunReport, type Runs, toGraphviz } from "@attractor/pipeline";
import { type Command, Option } from "commander";
import { PIPELINE_ARGUMENT } from "../flags/common.js";
import { RUN_ARGUMENT } from "../flags/run-flags.js";
import { parseText } from "../flags/values.js";
import { findPipeline, nearestName } from "../pipelines/find-pipeline.js";
import { namedRun, withRuns } from "../run/open-runs.js";
import { UsageError } from "../terminal/errors.js";
import { writeOutput } from "../terminal/write-output.js";

interface GraphFlags {
  readonly run?: string;
  readonly output?: string;
  readonly format: "svg" | "dot";
}

export function define(command: Command): void {
  command
    .argument("<file-or-run>", `${PIPELINE_ARGUMENT}; or ${RUN_ARGUMENT}`)
    .option("--run <id>", "colour the file by what this run did", parseText)
    .option("-o, --output <file>", "write to this file, not to stdout", parseText)
    .addOption(
      new Option("--format <format>", "the format; dot is input for any Graphviz")
        .choices(["svg", "dot"])
        .default("svg"),
    )
    .action(graph);
}

async function graph(target: string, { run: runId, output, format }: GraphFlags): Promise<void> {
  const isFile = runId !== undefined || (await namesPipeline(target));
  const run =
    isFile && runId === undefined
      ? undefined
      : await withRuns({}, async (runs) => runToDraw(runs, await namedRun(runs, runId ?? target)));
  const source = run && !isFile ? run.source : (await findPipeline(target)).source;
  if (output !== undefined) checkOutput(output, source.path);

  const drawing = format === "svg" ? await drawPipeline(source, { run }) : toGraphviz(source, { run });
  if (output === undefined) process.stdout.write(drawing);
  else await writeOutput(output, drawing, { replace: true });
}

/** A run that began with a goal is drawn as its latest plan. */
async function runToDraw(runs: Runs, reference: string): Promise<DrawnRun & Pick<RunReport, "source">> {
  const run = await runs.read(reference);
  if (!run.plan) return run;
  if (run.plan.runId !== undefined) return runs.read(run.plan.runId);
  return { path: [], stages: [], source: { ...run.source, text: run.plan.dot } };
}

async function namesPipeline(target: string): Promise<boolean> {
  const isPath = existsSync(target) || existsSync(`${target}.dot`) || /\/|\.[a-z]+$/i.test(target);
  return isPath || (await nearestName(target)) !== undefined;
}

function checkOutput(output: string, pipelinePath: string): void {
  if (existsSync(output) && existsSync(pipelinePath) && realpathSync(output) === realpathSync(pipelinePath)) {
    throw new UsageError(`${output} is the pipeline itself. Give --output another name.`);
  }
  const [, extension] = /\.(png|jpe?g|gif|pdf)$/i.exec(output) ?? [];
  if (extension) {
    const remedy = `Name it .svg, or pipe --format dot into \`dot -T${extension.toLowerCase()}\`.`;
    throw new UsageError(`The drawing is SVG, and ${output} would not open. ${remedy}`);
  }
}
