/** A pipeline that works on a goal until a command passes and a judge finds the goal met. */
export function starterPipeline(testCommand: string): string {
  const quoted = `"${testCommand.replace(/["\\]/g, "\\$&")}"`;
  return `// Run it with: attractor run pipeline.dot --goal "What you want done"
digraph Starter {
  goal = "Make the project's tests pass"

  // A stage may add tests, and fails if it changes one that was there, or how they run.
  // If your goal must change one, free it: "@tests, !test/old.test.js"
  protect = "@tests"

  // Commands may reach the registries that your package managers use, and nothing else on the network.
  allow_domains = registries

  start [shape=Mdiamond]
  exit  [shape=Msquare]

  // A role stands for the model that your settings give it, or else for your default model.
  plan      [llm_model=planner, read_only=true, prompt="Study the project and plan how to reach this goal: $goal\\nReply with the files to change, the steps, and the new tests that will show it works."]
  implement [llm_model=executor, prompt="Reach this goal: $goal\\nFollow this plan, and add tests for new behaviour:\\n$response.plan"]
  fix       [llm_model=executor, prompt="The work on this goal did not pass, for the reason above: $goal\\nFind the cause and mend it. If it lies outside the code, report fail and give the evidence."]

  // The run succeeds only if this command does. After five tries it pauses.
  test [shape=parallelogram, tool_command=${quoted}, goal_gate=true, retry_target=fix, max_visits=5]

  // Passing tests do not show that the goal was reached, so a judge reads all that the run changed.
  judge [type=verify, goal_gate=true, retry_target=fix, max_visits=3, verify_criteria="The workspace now meets the whole of this goal, in general and not only for the tests' inputs: $goal"]

  start -> plan -> implement -> test
  test  -> judge [condition="outcome=success"]
  test  -> fix   [condition="outcome=fail"]
  judge -> exit  [condition="outcome=success"]
  judge -> fix   [condition="outcome=fail"]
  fix -> test
}
`;
}
