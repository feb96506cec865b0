import { SearchX } from "lucide-react";
import { linkTo, useTitle } from "../navigation/route.js";
import { Empty } from "./notice.js";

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
