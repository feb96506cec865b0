import { needsVerdict, routesOnVerdict } from "../../engine/routes.js";
import type { AgentCapabilities, StageAgent } from "../context/stage-agent.js";
import type { StageView } from "../context/stage-view.js";
import { describeRoutes } from "./report-outcome-tool.js";
import { stagePrompt } from "./stage-prompt.js";
import { sharesSessions, threadOf } from "./threads.js";

const ASK_FOR_VERDICT = "The run goes on by your verdict. If any of your task is left undone, that is fail.";
const BY_TOOL = "write what later stages need from you, and in that same reply call report_outcome";
const BY_LINE =
  "end your reply with a line such as `outcome=success` or `outcome=fail`, after a line `preferred_label=LABEL` if a route has a label";

/** How a model is to give its verdict. `toolRoutes` is for the description of `report_outcome`, if it gets that tool. */
export function reportingOf(
  { pipeline, node }: StageView,
  { tools }: AgentCapabilities,
): { howToReport: string; toolRoutes?: string } {
  const routes = describeRoutes(pipeline, node);
  if (!tools || !node.llm.tools) return { howToReport: `${BY_LINE}.\n${routes}` };
  // A session's tools must not change, so one that may serve several stages is told each one's routes in its prompt.
  if (sharesSessions(pipeline)) return { howToReport: `${BY_TOOL}.\n${routes}`, toolRoutes: "" };
  return { howToReport: `${BY_TOOL}.`, toolRoutes: routes };
}

/** The session in which an LLM stage speaks, and its first message. */
export function briefingOf(
  stage: StageView,
  { capabilities, hasSession }: Pick<StageAgent, "capabilities" | "hasSession">,
): { sessionId: string; prompt: string } {
  const { sessionId, fidelity } = threadOf(stage, hasSession);
  const { pipeline, node } = stage;
  const reporting =
    needsVerdict(pipeline, node) || routesOnVerdict(pipeline, node)
      ? `## Your verdict\n${ASK_FOR_VERDICT} When you are done, ${reportingOf(stage, capabilities).howToReport}`
      : "";
  return {
    sessionId,
    prompt: stagePrompt(stage, !capabilities.sessions && fidelity === "full" ? "compact" : fidelity, reporting),
  };
}
