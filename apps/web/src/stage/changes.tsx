import { api } from "../api/endpoints.js";
import { useLiveQuery } from "../api/query.js";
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
  const { data, error } = useLiveQuery(
    { queryKey: ["diff", runId, serial], queryFn: ({ signal }) => api.diff(runId, serial, signal) },
    version,
  );
  if (!data) return <Pending what="the changes" error={error} />;
  if (data.diff === "") return <Empty>{whenEmpty}</Empty>;
  return (
    <div className="padded">
      <DiffView diff={data.diff} />
    </div>
  );
}
