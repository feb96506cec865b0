import { SearchX } from "lucide-react";
import { linkTo } from "../navigation/route.js";
import { useTitle } from "../navigation/use-route.js";
import { Empty } from "../ui/notice.js";

export function NotFound({ reason }: { reason: string }) {
  useTitle("Not found");
  return (
    <Empty icon={SearchX}>
      <h1>Not found</h1>
      <p>{reason}</p>
      <a href={linkTo({ page: "runs" })}>See all runs</a>
    </Empty>
  );
}
