import type { RunDetail } from "@attractor/server";
import { ArrowRight } from "lucide-react";
import { api } from "../api/endpoints.js";
import { RequestError } from "../api/request.js";
import type { DashboardFold } from "../folds/dashboard-fold.js";
import { linkTo, navigate } from "../navigation/route.js";
import { RunGraph } from "./run-graph.js";

/** In a run that began with a goal, the latest plan, lit by the child run that carries it out. */
export function PlanCard({ plan, fold }: { plan: NonNullable<RunDetail["plan"]>; fold: DashboardFold }) {
  const id = plan.runId;
  const child = fold.children.get(id ?? "");

  async function loadSvg(signal: AbortSignal): Promise<string> {
    const { svg, drawingProblem = "The plan cannot be drawn." } = await api.validate({ dot: plan.dot }, signal);
    if (svg === undefined) throw new RequestError(drawingProblem, 422);
    return svg;
  }

  return (
    <section className="card" aria-label="Plan">
      <div className="card-heading">
        <h2>{plan.number > 1 ? `Plan ${plan.number}` : "Plan"}</h2>
        {id ? (
          <a className="row" href={linkTo({ page: "run", id })}>
            Open its run <ArrowRight size={14} />
          </a>
        ) : (
          <span className="muted">Not begun</span>
        )}
      </div>
      <RunGraph
        source={plan.dot}
        loadSvg={loadSvg}
        fold={child}
        selected={child?.active.at(-1)?.node}
        onSelect={(stage) => id && navigate({ page: "run", id, stage })}
      />
    </section>
  );
}
