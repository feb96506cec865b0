import { existsSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { spelledOut } from "@attractor/agent/internal/shell";
import type { JsonSchema } from "@attractor/llm";
import { validateValue } from "@attractor/llm/internal";
import type { Verification } from "../../language/graph/pipeline.js";
import { listPaths } from "../../record/list-paths.js";
import { checksFolder, describeLog, failureLogs, logFilesIn } from "../commands/failure-logs.js";
import { liveOutput, prepareCommand, readResult, scriptOf } from "../commands/prepare-command.js";
import type { Paused } from "../context/handler.js";
import { APPROVAL_REMEDY } from "../context/stage-agent.js";
import type { StageContext } from "../context/stage-context.js";
import { jsonInReply } from "../text/json-in-reply.js";
import { admitCommand } from "./models-command.js";
import type { Finding, Work } from "./verdict.js";

/** The first tier. The command is run only if the files and the schema, which cost nothing, are right. */
export async function checkDeterministically(
  stage: StageContext,
  checks: Verification,
  work: Work,
): Promise<Finding | Paused> {
  const { schema, command } = checks;
  const files = stage.requiredFiles;
  const findings = [
    ...(files.length > 0 ? [await checkFiles(stage, files)] : []),
    ...(schema ? [await checkSchema(schema, work.output)] : []),
  ];
  if (command && findings.every(({ passed }) => passed)) {
    stage.files.write("response.md", work.output);
    const finding = await checkCommand(stage, command, checks, work.round);
    if ("pause" in finding) return finding;
    findings.push(finding);
  }
  const failed = findings.filter(({ passed }) => !passed);
  const told = failed.length > 0 ? failed : findings;
  return { passed: failed.length === 0, evidence: told.map(({ evidence }) => evidence).join("\n") };
}

async function checkFiles({ shells, workspace, signal }: StageContext, files: readonly string[]): Promise<Finding> {
  const missing: string[] = [];
  for (const file of files) {
    // A name such as `app/[id].tsx` is first taken as it stands.
    if (existsSync(resolve(workspace, file))) continue;
    const isGlob = /[*?{]/.test(file);
    const matches = isGlob ? await shells.files.glob(file.replace(/^\.\//, ""), workspace, { signal }) : [];
    if (matches.length === 0) missing.push(file);
  }
  return missing.length > 0
    ? { passed: false, evidence: `These files do not exist: ${listPaths(missing)}.` }
    : { passed: true, evidence: `These files exist: ${listPaths(files)}.` };
}

async function checkSchema(schema: JsonSchema, output: string): Promise<Finding> {
  const json = jsonInReply(output);
  if (json === undefined) return { passed: false, evidence: "The reply holds no valid JSON." };
  const { problem } = await validateValue(schema, JSON.parse(json));
  return problem === undefined
    ? { passed: true, evidence: "The reply fits the schema." }
    : { passed: false, evidence: `The reply does not fit the schema: ${problem}` };
}

/** It is the author's command, like a tool node's, unless it is marked as a model's. Only its exit status counts. */
async function checkCommand(
  stage: StageContext,
  command: string,
  { commandAs, commandTimeoutMs: timeoutMs }: Verification,
  round: number,
): Promise<Finding | Paused> {
  const { shells, settings } = stage;
  const admitted = commandAs === "model" ? await admitCommand(stage, command, stage.approve) : undefined;
  if (admitted?.verdict === "denied") return { passed: false, evidence: `${admitted.reason} The command: ${command}` };
  if (admitted?.verdict === "paused")
    return { status: "paused", pause: { cause: "approval", reason: admitted.reason + APPROVAL_REMEDY } };
  const folder = join(checksFolder(stage.folder), `round-${round}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  stage.shells.restoreScripts();
  const options = { timeoutMs, signal: stage.signal, logFiles: logFilesIn(folder), onOutput: liveOutput(stage) };
  // A model's environment has the variables already, without those that look like secrets.
  const { script, env } = admitted
    ? { script: scriptOf(stage, command, "gate"), env: undefined }
    : prepareCommand(stage, command, "gate");
  const allowProtectedWrites = settings.permissions.mode === "full";
  const result = readResult(
    await stage.changes.record(() =>
      admitted
        ? admitted.environment.execCommand(script, { ...options, allowProtectedWrites, maskOutput: stage.maskOutput })
        : shells.run(script, { ...options, env }),
    ),
    "gate",
  );
  const { exitCode, timedOut, stop } = result;
  const shown = spelledOut(command, stage.variables);
  const logs = exitCode === 0 && !timedOut ? undefined : failureLogs(result, folder);
  stage.work = { ...stage.work, logs };
  if (!logs) return { passed: true, evidence: `The command passed: ${shown}` };
  const how = timedOut ? `timed out after ${timeoutMs / 1000} s` : `exited with status ${exitCode}`;
  const evidence = [`The command ${how}: ${shown}`, stop, ...logs.map((log) => describeLog(log))];
  return { passed: false, evidence: evidence.filter(Boolean).join("\n") };
}
