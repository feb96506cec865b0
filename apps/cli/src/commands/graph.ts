import { writeFile } from "node:fs/promises";
import { drawPipeline, readPipelineSource, toGraphviz } from "@attractor/pipeline";
import { type Command, Option } from "commander";
import { UsageError } from "../usage-error.js";

interface GraphFlags {
  readonly output?: string;
  readonly format: "svg" | "dot";
}

export function define(command: Command): void {
  command
    .argument("<file>", "a pipeline")
    .option("-o, --output <file>", "write to this file, not to stdout")
    .addOption(new Option("--format <format>", "dot is input for any Graphviz").choices(["svg", "dot"]).default("svg"))
    .action(graph);
}

async function graph(file: string, { output, format }: GraphFlags): Promise<void> {
  const source = await readPipelineSource(file);
  const drawing = format === "svg" ? await drawPipeline(source) : toGraphviz(source);
  if (output === undefined) process.stdout.write(drawing);
  else await writeFile(output, drawing);
}
