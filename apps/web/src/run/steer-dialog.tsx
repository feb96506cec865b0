import { api } from "../api/endpoints.js";
import type { DashboardFold } from "../folds/dashboard-fold.js";
import { filled, SelectField, TextField } from "../ui/field.js";
import { FormDialog } from "../ui/form-dialog.js";

interface Props {
  readonly runId: string;
  readonly fold: DashboardFold;
  readonly onSent: () => void;
  readonly onClose: () => void;
}

export function SteerDialog({ runId, fold, onSent, onClose }: Props) {
  const atWork = new Set(fold.active.filter(({ transcript }) => transcript.prompt).map(({ node }) => node));
  return (
    <FormDialog
      title="Steer this run"
      description="An agent at work hears this before its next request. If none is at work, the next one does."
      verb="Send"
      onSubmit={(form) =>
        api.steer(runId, { text: filled(form, "text") ?? "", node: filled(form, "node") }).then(onSent)
      }
      onClose={onClose}
    >
      <TextField label="Message" name="text" required />
      {atWork.size > 1 && (
        <SelectField label="To" name="node">
          <option value="">Every agent at work</option>
          {[...atWork].map((node) => (
            <option key={node}>{node}</option>
          ))}
        </SelectField>
      )}
    </FormDialog>
  );
}
