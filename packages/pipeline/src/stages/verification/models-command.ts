import type { Approver, ExecutionEnvironment } from "@attractor/agent";
import { type Authorization, authorizeCommand } from "@attractor/agent/internal";
import type { StageContext } from "../context/stage-context.js";

/** Judges a command that a model wrote as its own call would be, and gives the environment that it may run in. */
export async function admitCommand(
  stage: StageContext,
  command: string,
  approve: Approver = () => Promise.resolve({ decision: "pause" }),
): Promise<Authorization & { readonly environment: ExecutionEnvironment }> {
  const environment = await stage.shells.forModel();
  const authorization = await authorizeCommand(command, {
    ...stage.shells.permissions,
    environment,
    // No session would remember an "always", so none is offered.
    approve: (request, signal) => approve({ ...request, rules: [] }, signal),
    signal: stage.signal,
  });
  return { ...authorization, environment };
}
