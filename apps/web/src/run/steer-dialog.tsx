import type { ItemReport } from "@attractor/pipeline";
import { api } from "../api/endpoints.js";
import type { DashboardFold } from "../folds/dashboard-fold.js";
import { filled, SelectField, TextField } from "../ui/field.js";
import { FormDialog } from "../ui/form-dialog.js";
import { revealed } from "../ui/format.js";

interface Props {
  readonly runId: string;
  readonly fold: DashboardFold;
  /** The item that is open, which is then the one to hear it. */
  readonly item?: ItemReport;
  readonly onSent: () => void;
  readonly onClose: () => void;
}

export function SteerDialog({ runId, fold, item, onSent, onClose }: Props) {
  const atWork = new Set(fold.active.filter(({ transcript }) => transcript.prompt).map(({ node }) => node));
  return (
    <FormDialog
      title={item ? `Steer ${revealed(item.fullLabel)}` : "Steer this run"}
      description="An agent at work hears this before its next request. If none is at work, the next one does."
      verb="Send"
      onSubmit={(form) =>
        api
          .steer(runId, { text: filled(form, "text") ?? "", node: filled(form, "node"), item: item?.cursor })
          .then(onSent)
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
