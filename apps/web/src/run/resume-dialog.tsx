import type { RunDetail } from "@attractor/server";
import { api } from "../api/endpoints.js";
import { filled, InputField } from "../ui/field.js";
import { FormDialog } from "../ui/form-dialog.js";
import { LIMITS, suggestion } from "./raised-limits.js";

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
