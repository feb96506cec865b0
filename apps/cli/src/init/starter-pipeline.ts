/** A pipeline that works on a goal until a command passes. */
export function starterPipeline(testCommand: string): string {
  const quoted = `"${testCommand.replace(/["\\]/g, "\\$&")}"`;
  return `// Run it with: attractor run pipeline.dot --goal "What you want done"
digraph Starter {
  goal = "Make the project's tests pass"

  start [shape=Mdiamond]
  exit  [shape=Msquare]

  // A role stands for the model that your settings give it, or else for your default model.
  plan      [llm_model=planner, prompt="Study the project and plan how to reach this goal: $goal\\nChange nothing. Reply with the files to change, the steps, and the tests that will show it works."]
  implement [llm_model=executor, prompt="Reach this goal: $goal\\nFollow this plan, and add tests for new behaviour:\\n$response.plan"]
  fix       [llm_model=executor, prompt="The tests fail after work on this goal: $goal\\nFind the cause and mend it. Do not weaken, skip or delete a test to make it pass."]

  // The run succeeds only if this command does. After five tries it pauses.
  test [shape=parallelogram, tool_command=${quoted}, goal_gate=true, retry_target=fix, max_visits=5]

  start -> plan -> implement -> test
  test -> exit [condition="outcome=success"]
  test -> fix  [condition="outcome=fail"]
  fix -> test
}
`;
}
