import { linkTo, useTitle } from "../navigation/route.js";
import { GoalForm } from "./goal-form.js";
import { PipelineForm } from "./pipeline-form.js";
import "./start.css";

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
