import { api } from "../api/endpoints.js";
import { useResource } from "../api/use-resource.js";
import { DiffView } from "../text/diff-view.js";
import { Empty, Pending } from "../ui/notice.js";

interface Props {
  readonly runId: string;
  /** Without one, what the whole run changed. */
  readonly serial?: number;
  readonly version: unknown;
  readonly whenEmpty: string;
}

export function Changes({ runId, serial, version, whenEmpty }: Props) {
  const { value, error } = useResource(`${runId} ${serial}`, (signal) => api.diff(runId, serial, signal), { version });
  if (!value) return <Pending what="the changes" error={error} />;
  if (value.diff === "") return <Empty>{whenEmpty}</Empty>;
  return (
    <div className="padded">
      <DiffView diff={value.diff} />
    </div>
  );
}
