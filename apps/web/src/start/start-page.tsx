import "./start.css";
import { Play } from "lucide-react";
import { linkTo, useTitle } from "../navigation/route.js";
import { Button } from "../ui/button.js";
import { TextField } from "../ui/field.js";
import { ErrorNotice } from "../ui/notice.js";
import { submitting, useAction } from "../ui/use-action.js";
import { PipelineForm } from "./pipeline-form.js";
import { RunOptions, startRun } from "./run-options.js";
import { useDraft } from "./use-draft.js";

export function StartPage({ from }: { from?: string }) {
  const isGoal = from === "goal";
  useTitle("New run");
  return (
    <div className="stack">
      <div>
        <h1>New run</h1>
        <nav className="tabs start-choice" aria-label="What to start from">
          <a href={linkTo({ page: "start" })} aria-current={!isGoal && "page"}>
            From a pipeline
          </a>
          <a href={linkTo({ page: "start", from: "goal" })} aria-current={isGoal && "page"}>
            From a goal
          </a>
        </nav>
      </div>
      {isGoal ? <GoalForm /> : <PipelineForm />}
    </div>
  );
}

export function GoalForm() {
  const [goal, setGoal] = useDraft("goal");
  const start = useAction((form: FormData) => startRun(form, { goal }));
  return (
    <form className="card stack padded start-goal" onSubmit={submitting(start.run)}>
      <TextField
        label="Goal"
        hint="A model reads the project and makes a plan. Nothing is changed until you approve it."
        placeholder="Add a --json flag to the export command, with tests"
        rows={5}
        required
        value={goal}
        onChange={({ target }) => setGoal(target.value)}
      />
      <RunOptions />
      <ErrorNotice error={start.error} />
      <div>
        <Button type="submit" kind="primary" icon={Play} isBusy={start.isBusy}>
          Make a plan
        </Button>
      </div>
    </form>
  );
}
