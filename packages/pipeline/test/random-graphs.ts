import fc from "fast-check";

const when = (...conditions) => fc.constantFrom(...conditions.map((text) => `condition="${text}"`));
const plain = fc.constantFrom("", 'label="Go"', "weight=1");
const lines = (...parts) => fc.tuple(...parts).map((texts) => texts.join("\n"));
const oneOf = (...texts) => fc.constantFrom(...texts);

function stage(id, attributes, targets, edge, maxLength) {
  const edges = fc.array(fc.tuple(oneOf(...targets), edge), { minLength: 1, maxLength });
  return lines(
    attributes.map((own) => `${id} [${own}]`),
    edges.map((drawn) => drawn.map(([to, more]) => `${id} -> ${to} [${more}]`).join("\n")),
  );
}

const IDS = ["a", "b", "c"];
const anyAttributes = fc.oneof(
  oneOf("", "goal_gate=true", "shape=diamond", "on_failure=continue", "max_retries=1, allow_partial=true"),
  oneOf(...IDS).map((id) => `goal_gate=true, retry_target=${id}`),
);
const anyEdge = fc.oneof(
  plain,
  when(
    "outcome=success",
    "outcome=fail",
    "outcome!=success",
    "outcome=retry",
    "outcome=ship",
    "x=1",
    "x!=1 && outcome=success",
  ),
);

/** Three stages, with edges anywhere. */
export const tangledGraphs = lines(
  oneOf("start -> a"),
  ...IDS.map((id) => stage(id, anyAttributes, [...IDS, "exit", "exit"], anyEdge, 3)),
);

const policy = oneOf("wait_all", "all_success", "first_success");
const byOutcome = when("outcome=success", "outcome=fail", "outcome=partial_success");

/** Two branches, of which one may ask a person or loop and the other may fork again, and what follows their join. */
export const forkedGraphs = lines(
  policy.map((name) => `start -> fan  fan [shape=component, join_policy=${name}]`),
  oneOf("join [shape=tripleoctagon]", "join [shape=diamond]", "join"),
  oneOf("a", "a [goal_gate=true]", "a [on_failure=continue]"),
  oneOf(
    "fan -> a -> join",
    'fan -> a  a -> join [condition="outcome=partial_success"]',
    'fan -> a -> join  a -> d [condition="outcome=fail"]  d -> d',
    'fan -> a -> ask  ask [shape=hexagon]  ask -> join [label="Yes"]  ask -> a [label="No"]',
  ),
  fc.oneof(
    oneOf("fan -> b -> join"),
    policy.map(
      (name) => `inner [shape=component, join_policy=${name}]  meet [shape=tripleoctagon]
        fan -> inner -> {b c} -> meet -> join`,
    ),
  ),
  oneOf("join -> g", 'join -> g [condition="outcome=success"]'),
  fc.option(
    byOutcome.map((edge) => `join -> exit [${edge}]`),
    { nil: "" },
  ),
  oneOf(
    "g -> exit",
    "g [goal_gate=true]  g -> exit",
    'g [shape=hexagon]  g -> exit [label="Ship"]  g -> fan [label="Again"]',
  ),
);
