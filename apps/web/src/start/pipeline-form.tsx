import type { Validation } from "@attractor/server";
import { Play, Workflow } from "lucide-react";
import { useMemo, useRef, useState } from "react";
import { api } from "../api/endpoints.js";
import { useLiveQuery } from "../api/query.js";
import { GraphView } from "../graph/graph-view.js";
import { readDrawing } from "../graph/read-drawing.js";
import { Button } from "../ui/button.js";
import { CheckField, InputField } from "../ui/field.js";
import { counted } from "../ui/format.js";
import { Empty, ErrorNotice } from "../ui/notice.js";
import { StatusBadge } from "../ui/status.js";
import { submitting, useAction } from "../ui/use-action.js";
import { Diagnostics } from "./diagnostics.js";
import { DotEditor, showName, showPosition } from "./dot-editor.js";
import { RunOptions, startRun } from "./run-options.js";
import { useDraft } from "./use-draft.js";

export function PipelineForm() {
  const [dot, setDot] = useDraft("dot");
  const [goal, setGoal] = useState("");
  const [cwd, setCwd] = useState("");
  const [values, setValues] = useState<ReadonlyMap<string, string>>(new Map());
  const [variables, setVariables] = useState<Validation["variables"]>([]);
  const editor = useRef<HTMLTextAreaElement>(null);

  const vars = Object.fromEntries(
    [...values].filter(([name, value]) => value && variables.some((each) => each.name === name)),
  );
  const request = { dot, vars, goal: goal.trim() || undefined, cwd: cwd.trim() || undefined };
  const checked = useLiveQuery({ queryKey: ["validation"], queryFn: validate }, JSON.stringify(request));
  const validation = (!checked.error && checked.data) || undefined;
  const start = useAction((form: FormData) => startRun(form, { ...request, simulate: form.has("simulate") }));

  async function validate({ signal }: { signal: AbortSignal }): Promise<Validation | null> {
    const result = dot.trim() === "" ? null : await api.validate(request, signal);
    // A slip in the syntax does not take the variables' fields away.
    if (result?.nodes !== 0) setVariables(result?.variables ?? []);
    return result;
  }

  return (
    <form className="start-layout" onSubmit={submitting(start.run)}>
      <section className="card" aria-label="Source">
        <div className="card-heading">
          <h2>Pipeline</h2>
          <span role="status" className="row">
            {validation && <ValidationBadges validation={validation} />}
          </span>
          {dot === "" && <Button onClick={() => setDot(EXAMPLE)}>Use an example</Button>}
        </div>
        <DotEditor ref={editor} value={dot} hasErrors={validation?.ok === false} onChange={setDot} />
        <Diagnostics
          diagnostics={validation?.diagnostics ?? []}
          onSelect={(diagnostic) => editor.current && showPosition(editor.current, diagnostic)}
        />
      </section>
      <div className="stack">
        <section className="card" aria-label="Drawing">
          <Preview validation={validation} onSelect={(node) => editor.current && showName(editor.current, node)} />
        </section>
        <section className="card stack padded" aria-label="Options">
          <InputField
            label="Goal"
            placeholder="The pipeline's own"
            value={goal}
            onChange={({ target }) => setGoal(target.value)}
          />
          {variables.length > 0 && (
            <div className="field-grid">
              {variables.map(({ name, defaultValue }) => (
                <InputField
                  key={name}
                  label={`$${name}`}
                  placeholder={defaultValue}
                  value={values.get(name) ?? ""}
                  onChange={({ target }) => setValues(new Map(values).set(name, target.value))}
                />
              ))}
            </div>
          )}
          <RunOptions onWorkspace={setCwd} />
          <ErrorNotice error={checked.error ?? start.error} />
          <div className="row spread">
            <CheckField label="Simulate: call no model and run no command" name="simulate" />
            <Button type="submit" kind="primary" icon={Play} isBusy={start.isBusy} disabled={!validation?.ok}>
              Start the run
            </Button>
          </div>
        </section>
      </div>
    </form>
  );
}

function ValidationBadges({ validation: { ok, nodes, diagnostics } }: { validation: Validation }) {
  const count = (wanted: string): number => diagnostics.filter(({ severity }) => severity === wanted).length;
  return (
    <>
      {count("warning") > 0 && <StatusBadge status="warning" label={counted(count("warning"), "warning")} />}
      {ok ? (
        <StatusBadge status="success" label={`Valid, ${counted(nodes, "stage")}`} />
      ) : (
        <StatusBadge status="error" label={counted(count("error"), "error")} />
      )}
    </>
  );
}

const EXAMPLE = `digraph Improve {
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

interface Props {
  readonly validation?: Validation;
  readonly onSelect: (node: string) => void;
}

/** The pipeline's drawing, with the nodes that have something wrong marked. */
export function Preview({ validation, onSelect }: Props) {
  const svg = validation?.svg;
  const drawing = useMemo(() => svg && readDrawing(svg), [svg]);
  if (!validation) return <Empty icon={Workflow}>The pipeline is drawn here as you type.</Empty>;
  if (!drawing)
    return <Empty icon={Workflow}>{validation.drawingProblem ?? "It cannot be drawn until it can be read."}</Empty>;

  function markOf(node: string) {
    const own = validation?.diagnostics.filter(({ nodeId }) => nodeId === node) ?? [];
    const worst = own.find(({ severity }) => severity === "error") ?? own[0];
    return worst && { status: worst.severity };
  }

  return <GraphView {...{ drawing, markOf, onSelect }} />;
}
