/** Claude Code reads the first folder, Codex and Gemini CLI the second, and opencode both. */
export const SKILL_PATHS = [".claude/skills/attractor/SKILL.md", ".agents/skills/attractor/SKILL.md"];

/** What another coding agent needs to know to work with pipelines. Its test runs every command in it. */
export const SKILL = `---
name: attractor
description: Write, check, start and follow Attractor pipelines, which are DOT graphs of coding agents, commands and questions. Use it when the user mentions Attractor or a .dot pipeline, or wants long work done unattended until a check passes.
---

# Attractor pipelines

A pipeline is a Graphviz digraph that \`attractor\` walks from \`start\` to \`exit\`. Look for a ready-made one before you write your own,
and give \`run\` its name in place of a file:

\`\`\`sh
attractor pipelines
\`\`\`

## Write

Save this as \`pipeline.dot\`, with the project's own test command:

\`\`\`dot
digraph {
  protect = "@tests"

  start [shape=Mdiamond]
  exit  [shape=Msquare]

  plan    [prompt="Plan this: $goal", read_only=true]
  approve [shape=hexagon, label="Is the plan good?"]
  work    [prompt="Carry out this plan, or mend what the tests found:\\n$response.plan"]
  test    [shape=parallelogram, tool_command="npm test", goal_gate=true, max_visits=5]

  start -> plan -> approve
  approve -> work [label="[Y] Yes"]
  approve -> plan [label="[N] Plan again"]
  work -> test
  test -> exit [condition="outcome=success"]
  test -> work [condition="outcome=fail"]
}
\`\`\`

- A node with a \`prompt\` is a coding agent. It has not seen your conversation, so say all that it needs. \`$goal\` is the run's goal,
  and \`$response.NODE\` is an earlier stage's reply.
- A parallelogram runs a command, and succeeds if that exits with 0. A hexagon asks a person to choose one of its edges.
- Let a command decide whether the work is done, and mark it \`goal_gate=true\`. Where none can, a node with \`type=verify\` and
  \`verify_criteria="..."\` has a model judge.
- Give every loop a \`max_visits\`. \`protect = "@tests"\` fails a stage that changes a test that was there.
- Commands run in a sandbox with no network. \`allow_domains = registries\` on the graph lets them install packages.

## Check

These are free and change no file of the project. Mend every finding before you start a run.

\`\`\`sh
attractor validate pipeline.dot --strict
attractor check pipeline.dot
attractor run pipeline.dot --simulate --goal "Add a --json flag"
\`\`\`

## Start

A run spends the user's money and edits files, so start one only when they ask for it. \`--detach\` prints the run's id and returns.
Add \`--worktree\` to work on a new git branch, and leave the checkout alone. If the user has no API key, add \`--agent claude\`, or
\`codex\`, \`gemini\` or \`opencode\`, to have that agent do the stages under its own login.

\`\`\`sh
attractor run pipeline.dot --goal "Add a --json flag" --max-cost 5 --detach
\`\`\`

If your own sandbox keeps it from starting, give the user the command. Do not loosen \`--permissions\` or \`--sandbox\` yourself.

## Follow

\`last\` is this project's latest run, and an id works in its place. \`logs --follow\` returns when the run ends or pauses.

\`\`\`sh
attractor logs last --follow
attractor status last --json
\`\`\`

A run pauses at a question or a bound, and its status says which. That choice is the user's: ask them, then pass the answer on.

\`\`\`sh
attractor resume last --answer approve=Y --detach
attractor logs last --follow
attractor diff last
\`\`\`

Tell the user that the work succeeded only if the status is \`success\`; otherwise give them the reason that it names.
\`attractor --help\` lists the other commands, among them \`steer\`, \`cancel\` and \`undo\`.
`;
