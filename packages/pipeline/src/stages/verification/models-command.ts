import type { Approver, ExecutionEnvironment } from "@attractor/agent";
import { type Authorization, authorizeCommand } from "@attractor/agent/internal";
import type { ActiveStage } from "../active-stage.js";
import { permissionsFor } from "../model/stage-permissions.js";

/** Judges a command that a model wrote as its own call would be, and gives the environment that it may run in. */
export async function admitCommand(
  stage: ActiveStage,
  command: string,
  approve: Approver = () => Promise.resolve({ decision: "pause" }),
): Promise<Authorization & { readonly environment: ExecutionEnvironment }> {
  const environment = await stage.run.environments.forModel(stage);
  const authorization = await authorizeCommand(command, {
    ...permissionsFor(stage),
    environment,
    // No session would remember an "always", so none is offered.
    approve: (request, signal) => approve({ ...request, rules: [] }, signal),
    signal: stage.signal,
  });
  return { ...authorization, environment };
}
