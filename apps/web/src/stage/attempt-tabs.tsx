import { api } from "../api/endpoints.js";
import { useResource } from "../api/use-resource.js";
import { type Attempt, isActive } from "../folds/attempt.js";
import type { RunFold } from "../folds/run-fold.js";
import type { RunRoute } from "../navigation/route.js";
import { amend } from "../navigation/use-route.js";
import { Changes } from "../run/changes.js";
import { revealed } from "../text/plain.js";
import { Tabs } from "../ui/tabs.js";
import { Activity } from "./activity.js";
import { Checks } from "./checks.js";

interface Props {
  readonly runId: string;
  readonly fold: RunFold;
  readonly route: RunRoute;
  readonly attempt: Attempt;
}

export function AttemptTabs({ runId, fold, route, attempt }: Props) {
  const { serial, status, transcript, checks } = attempt;
  const isLive = isActive(status);
  const texts = useResource(`${runId} ${serial}`, (signal) => api.stage(runId, serial, signal), { version: status });
  const prompt = transcript.prompt ?? texts.value?.prompt;
  const hasChecks = checks.length > 0 || attempt.verification !== undefined;
  const whenEmpty = isLive ? "A stage's changes are recorded when it ends." : "This stage changed no file.";
  const views = [
    {
      id: "activity",
      label: transcript.prompt === undefined ? "Activity" : "Transcript",
      follows: isLive,
      view: <Activity attempt={attempt} texts={texts} child={fold.children.get(attempt.childId ?? "")} />,
    },
    prompt !== undefined && { id: "prompt", label: "Prompt", view: <pre className="padded">{revealed(prompt)}</pre> },
    hasChecks && { id: "checks", label: "Verification", view: <Checks attempt={attempt} /> },
    { id: "diff", label: "Changes", view: <Changes {...{ runId, serial, whenEmpty }} version={status} /> },
  ];
  return (
    <Tabs label="Views of the stage" selected={route.tab} onSelect={(tab) => amend({ ...route, tab })} tabs={views} />
  );
}
