import type { RunDetail } from "@attractor/server";
import { api } from "../api/endpoints.js";
import type { Attempt, DashboardFold } from "../folds/dashboard-fold.js";
import { navigate } from "../navigation/route.js";
import { filled, InputField, SelectField } from "../ui/field.js";
import { FormDialog } from "../ui/form-dialog.js";
import { revealed } from "../ui/format.js";

interface Props {
  readonly run: RunDetail;
  readonly fold: DashboardFold;
  readonly selected?: Attempt;
  readonly onClose: () => void;
}

export function ForkDialog({ run, fold, selected, onClose }: Props) {
  const visits = [...fold.nodes].flatMap(([node, { attempts }]) =>
    attempts
      .filter(({ attempt }) => attempt === 1)
      .map(({ serial, item }, index, all) => ({
        node,
        serial,
        item,
        from: `${node}@${index + 1}`,
        label: item ? `${node}, for ${revealed(item)}` : all.length > 1 ? `${node}, visit ${index + 1}` : node,
      }))
      .filter(({ item }) => item === undefined || item === selected?.item),
  );
  const suggested = visits.findLast(({ node, serial }) => node === selected?.node && serial <= selected.serial);

  async function fork(form: FormData): Promise<void> {
    const { id } = await api.fork(run.id, { from: String(form.get("from")), cwd: filled(form, "cwd") });
    navigate({ page: "run", id });
  }

  return (
    <FormDialog
      title="Fork this run"
      description="A new run begins with the state and the files that this one had just before a stage."
      verb="Fork"
      onSubmit={fork}
      onClose={onClose}
    >
      <SelectField label="Begin at" name="from" defaultValue={suggested?.from}>
        {visits
          .sort((a, b) => a.serial - b.serial)
          .map(({ from, label }) => (
            <option key={from} value={from}>
              {label}
            </option>
          ))}
      </SelectField>
      <InputField
        label="Folder"
        name="cwd"
        placeholder="The run's own workspace"
        hint="Left blank, the workspace's files are put back as they were then. An empty folder leaves them alone."
      />
    </FormDialog>
  );
}
