import { describeTest, type Route, type RouteInput } from "./choose-route.js";
import { isFailure, reasonOf } from "./outcome.js";
import { isPlain } from "./routes.js";

/** Why this route was taken, in a few words. */
export function explainRoute(input: RouteInput, { rule, edge }: Route): string {
  const test = edge?.condition ? describeTest(input, edge) : "";
  switch (rule) {
    case "answer":
      return `the answer was "${edge?.label || edge?.to}"`;
    case "condition":
      return `its condition holds: ${test}`;
    case "failed_branch":
      return `a branch failed, and this is the edge for failure: ${test}`;
    case "as_success":
      return `${input.outcome.status} counts as success: ${test}`;
    case "label":
      return `its label "${edge?.label}" matches`;
    case "suggestion":
      return "the stage suggested it";
    case "weight":
      return explainDefault(input);
    case "diamond":
      return "it leads to a diamond that has a route for this outcome";
    case "else":
      return "the stage failed, and this is the edge beside the one for success";
    case "retry_target":
      return "the stage failed, and this is the retry target";
    case "continue":
      return "the stage failed, and on_failure=continue goes on";
    case "goal_gate":
      return "a goal gate is not satisfied";
    case "join":
      return "the branches join here";
  }
}

/** Why a cursor ends here, with each condition that was tried and the values that it saw. */
export function explainDeadEnd(input: RouteInput): string {
  const { node, origin, outcome } = input;
  const tried = node.edges.filter((edge) => !isPlain(edge));
  const tests = tried.map((edge) => `\n  -> ${edge.to}: ${describeTest(input, edge)}`).join("");
  if (isFailure(outcome.status)) {
    const noRoute = tests && `\nNo edge out of ${node.id} takes that failure. Tried:${tests}`;
    return `${origin.id} failed: ${reasonOf(outcome)}${noRoute}`;
  }
  if (tests === "") return `${node.id} has no way out, and is not an exit`;
  return `${origin.id} ended as ${outcome.status}, but no edge out of ${node.id} matches. Tried:${tests}`;
}

function explainDefault({ node }: RouteInput): string {
  if (node.edges.length === 1) return "it is the only edge";
  if (node.edges.filter(isPlain).length === 1) return "no condition holds, and it is the plain edge";
  return "it is the first plain edge by weight, then by target";
}
