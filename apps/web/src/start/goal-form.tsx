import { Play } from "lucide-react";
import { Button } from "../ui/button.js";
import { TextField } from "../ui/field.js";
import { ErrorNotice } from "../ui/notice.js";
import { submitting, useAction } from "../ui/use-action.js";
import { RunOptions, startRun } from "./run-options.js";
import { useDraft } from "./use-draft.js";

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
