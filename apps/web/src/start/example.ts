export const EXAMPLE = `digraph Improve {
  goal = "Make the project's tests pass"

  start  [shape=Mdiamond]
  exit   [shape=Msquare]

  work   [prompt="Work towards this goal: $goal"]
  test   [shape=parallelogram, tool_command="npm test", max_visits=5]
  review [shape=hexagon, label="Keep the change?"]

  start -> work -> test
  test -> review [condition="outcome=success"]
  test -> work   [condition="outcome=fail"]
  review -> exit [label="Keep"]
  review -> work [label="Go on"]
}
`;
