export { Budget, type BudgetLimits, type ReachedBound } from "./budget/budget.js";
export { addSpend, noSpend, type Spend } from "./budget/spend.js";
export type {
  DirEntry,
  ExecOptions,
  ExecResult,
  ExecutionEnvironment,
  FileInfo,
  GrepMatch,
  GrepOptions,
  GrepResult,
} from "./environment/execution-environment.js";
export { type LocalEnvironmentOptions, LocalExecutionEnvironment } from "./environment/local-environment.js";
export type { EnvPolicy } from "./environment/variables.js";
export {
  type ApprovalAnswer,
  type ApprovalRequest,
  type Approver,
  type PermissionMode,
  type PermissionOptions,
  permissionModes,
} from "./permissions/approval.js";
export type {
  AgentTool,
  PreparedCall,
  ToolAccess,
  ToolContext,
  ToolDefinition,
  ToolGrant,
  ToolInvocation,
  ToolOutput,
  ToolRisk,
} from "./tools/agent-tool.js";
export { applyPatchTool } from "./tools/apply-patch.js";
export { defineTool, type ToolOptions } from "./tools/define-tool.js";
export { editFileTool } from "./tools/edit-file.js";
export { globTool } from "./tools/glob.js";
export { grepTool } from "./tools/grep.js";
export { listDirTool } from "./tools/list-dir.js";
export { readFileTool } from "./tools/read-file.js";
export { readManyFilesTool } from "./tools/read-many-files.js";
export { shellTool } from "./tools/shell.js";
export { ToolRegistry } from "./tools/tool-registry.js";
export { writeFileTool } from "./tools/write-file.js";
