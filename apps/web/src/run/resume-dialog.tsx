import type { Pause } from "@attractor/pipeline";
import type { RunDetail } from "@attractor/server";
import { api } from "../api/endpoints.js";
import { filled, InputField } from "../ui/field.js";
import { FormDialog } from "../ui/form-dialog.js";

export function ResumeDialog({ run, onClose }: { run: RunDetail; onClose: () => void }) {
  function resume(form: FormData): Promise<unknown> {
    const limits = LIMITS.flatMap(({ field, unit }) => {
      const typed = filled(form, field);
      return typed ? [[field, Number(typed) * unit]] : [];
    });
    return api.resume(run.id, Object.fromEntries(limits));
  }

  return (
    <FormDialog
      title="Resume this run"
      description="It goes on from where it stopped. Limits count all that it has used, and a blank one stays as it is."
      verb="Resume"
      onSubmit={resume}
      onClose={onClose}
    >
      <div className="field-grid">
        {LIMITS.map((limit) => (
          <InputField
            key={limit.field}
            label={limit.label}
            name={limit.field}
            type="number"
            min={limit.isWhole ? 1 : 0}
            step={limit.isWhole ? 1 : "any"}
            placeholder="Unchanged"
            defaultValue={suggestion(limit, run)}
          />
        ))}
      </div>
    </FormDialog>
  );
}

const MINUTE = 60_000;

/** A bound that a resume can raise. */
interface Limit {
  readonly field: "maxCostUsd" | "maxVisits" | "maxTokensTotal" | "maxDurationMs";
  readonly cause: Pause["cause"];
  readonly label: string;
  /** What one of the label's units is in the field's. */
  readonly unit: number;
  readonly isWhole: boolean;
}

const LIMITS: readonly Limit[] = [
  { field: "maxCostUsd", cause: "max_cost", label: "Cost limit (USD)", unit: 1, isWhole: false },
  { field: "maxVisits", cause: "max_visits", label: "Visits to a stage", unit: 1, isWhole: true },
  { field: "maxTokensTotal", cause: "max_tokens_total", label: "Unpriced tokens", unit: 1, isWhole: true },
  { field: "maxDurationMs", cause: "max_duration", label: "Time limit (minutes)", unit: MINUTE, isWhole: true },
];

interface Usage {
  readonly pauses: readonly Pause[];
  readonly costUsd: number;
  readonly durationMs: number;
}

/** For a limit that paused the run, twice what has been used. */
function suggestion({ cause }: Limit, { pauses, costUsd, durationMs }: Usage): number | undefined {
  const reached = pauses.filter((pause) => pause.cause === cause);
  if (reached.length === 0) return undefined;
  const counted = Math.max(...reached.map(({ used = 0 }) => used));
  const used =
    cause === "max_cost" ? Math.max(costUsd, counted) : cause === "max_duration" ? durationMs / MINUTE : counted;
  return Math.max(1, Math.ceil(2 * used));
}
