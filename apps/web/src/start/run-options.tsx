import type { StartRequest } from "@attractor/server";
import { useId } from "react";
import { api } from "../api/endpoints.js";
import { useLiveQuery } from "../api/query.js";
import { navigate } from "../navigation/route.js";
import { filled, InputField } from "../ui/field.js";

/** The fields that any new run has. `startRun` reads them. */
export function RunOptions({ onWorkspace }: { onWorkspace?: (cwd: string) => void }) {
  const { data: models = [] } = useLiveQuery({ queryKey: ["models"], queryFn: ({ signal }) => api.models(signal) });
  const usable = new Set(models.filter(({ available }) => available).map(({ id }) => id));
  const listId = useId();
  return (
    <div className="field-grid">
      <InputField label="Model" name="model" list={listId} placeholder="From the settings" autoCapitalize="off" />
      <datalist id={listId}>
        {[...usable].map((id) => (
          <option key={id} value={id} />
        ))}
      </datalist>
      <InputField
        label="Workspace"
        name="cwd"
        placeholder="The server's folder"
        autoCapitalize="off"
        onChange={({ target }) => onWorkspace?.(target.value)}
      />
      <InputField
        label="Cost limit (USD)"
        name="maxCostUsd"
        type="number"
        min={0}
        step="any"
        placeholder="The default"
      />
    </div>
  );
}

/** Starts a run with a form's options, and goes to its page. */
export async function startRun(form: FormData, request: StartRequest): Promise<void> {
  const limit = filled(form, "maxCostUsd");
  const { id } = await api.start({
    model: filled(form, "model"),
    cwd: filled(form, "cwd"),
    maxCostUsd: limit === undefined ? undefined : Number(limit),
    ...request,
  });
  navigate({ page: "run", id });
}
