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
  ToolInvocation,
  ToolOutput,
  ToolRisk,
} from "./tools/agent-tool.js";
export { defineTool, type ToolOptions } from "./tools/define-tool.js";
export { ToolRegistry } from "./tools/tool-registry.js";
