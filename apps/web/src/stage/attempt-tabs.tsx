import { api } from "../api/endpoints.js";
import { useLiveQuery } from "../api/query.js";
import type { Attempt, DashboardFold } from "../folds/dashboard-fold.js";
import type { RunRoute } from "../navigation/route.js";
import { replaceRoute } from "../navigation/route.js";
import { revealed } from "../ui/format.js";
import { Tabs } from "../ui/tabs.js";
import { Activity } from "./activity.js";
import { Changes } from "./changes.js";
import { Checks } from "./checks.js";

interface Props {
  readonly runId: string;
  readonly fold: DashboardFold;
  readonly route: RunRoute;
  readonly attempt: Attempt;
}

export function AttemptTabs({ runId, fold, route, attempt }: Props) {
  const { serial, status, transcript, checks } = attempt;
  const isLive = status === "running";
  const texts = useLiveQuery(
    { queryKey: ["stage", runId, serial], queryFn: ({ signal }) => api.stage(runId, serial, signal) },
    status,
  );
  const prompt = transcript.prompt ?? texts.data?.prompt;
  const hasChecks = checks.length > 0 || attempt.verification !== undefined;
  const whenEmpty = isLive ? "A stage's changes are recorded when it ends." : "This stage changed no file.";
  const views = [
    {
      id: "activity",
      label: transcript.prompt === undefined ? "Activity" : "Transcript",
      follows: isLive,
      view: <Activity attempt={attempt} texts={texts} child={fold.children.get(attempt.journalId ?? "")} />,
    },
    prompt !== undefined && { id: "prompt", label: "Prompt", view: <pre className="padded">{revealed(prompt)}</pre> },
    hasChecks && { id: "checks", label: "Verification", view: <Checks attempt={attempt} /> },
    { id: "diff", label: "Changes", view: <Changes {...{ runId, serial, whenEmpty }} version={status} /> },
  ];
  return (
    <Tabs
      label="Views of the stage"
      selected={route.tab}
      onSelect={(tab) => replaceRoute({ ...route, tab })}
      tabs={views}
    />
  );
}
