import type { ExecutionEnvironment } from "../environment/execution-environment.js";
import { shellTool } from "../tools/shell.js";
import type { Approver, Authorization, PermissionOptions } from "./approval.js";
import { Permissions } from "./permissions.js";

/** Judges a command that a model wrote and the host means to run, as a call of the `shell` tool would be judged. */
export function authorizeCommand(
  command: string,
  options: PermissionOptions & { environment: ExecutionEnvironment; approve?: Approver; signal: AbortSignal },
): Promise<Authorization> {
  const { environment, signal, ...permissions } = options;
  const call = shellTool.prepare({ command });
  if (!call.ok) return Promise.resolve({ verdict: "denied", reason: call.error });
  const context = { environment, signal, fileVersions: new Map() };
  return new Permissions({ ...permissions, workspace: environment.workingDirectory }).authorize(
    call.invocation,
    context,
  );
}
