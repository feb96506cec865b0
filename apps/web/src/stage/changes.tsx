import { api } from "../api/endpoints.js";
import { useLiveQuery } from "../api/query.js";
import { DiffView } from "../text/diff-view.js";
import { Empty, Pending } from "../ui/notice.js";

interface Props {
  readonly runId: string;
  /** An attempt, or an item's cursor. With neither, what the whole run changed. */
  readonly serial?: number;
  readonly item?: string;
  readonly version: unknown;
  readonly whenEmpty: string;
}

export function Changes({ runId, serial, item, version, whenEmpty }: Props) {
  const { data, error } = useLiveQuery(
    {
      queryKey: ["diff", runId, serial, item],
      queryFn: ({ signal }) =>
        item === undefined ? api.diff(runId, serial, signal) : api.itemDiff(runId, item, signal),
    },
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
