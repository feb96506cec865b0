import { Box, renderToString, Text } from "ink";
import type { ReactNode } from "react";

/** Painted rows, none of them wider than the window. */
export interface LiveRegionProps {
  /** The work that is under way. */
  readonly above: readonly string[];
  readonly status: string;
  readonly hint: string;
  /** A line as wide as the window, of which the status and the hint leave a part. */
  readonly rule: string;
  /** The draft with its menu, or a question. */
  readonly below: readonly string[];
}

function Rows({ rows }: { readonly rows: readonly string[] }): ReactNode {
  // Ink remembers every text that it has measured, and single rows repeat far more often than blocks do.
  return rows.map((row, index) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: each frame is laid out afresh
    <Box key={index} height={1}>
      <Text wrap="truncate">{row}</Text>
    </Box>
  ));
}

function StatusLine({ status, hint, rule }: Pick<LiveRegionProps, "status" | "hint" | "rule">): ReactNode {
  return (
    <Box height={1}>
      <Box flexShrink={0}>
        <Text>{status}</Text>
      </Box>
      <Box flexGrow={1} flexBasis={0} overflow="hidden">
        <Text>{rule}</Text>
      </Box>
      <Box flexShrink={0}>
        <Text>{hint}</Text>
      </Box>
    </Box>
  );
}

/** The status line is above the input, because terminals disagree on where the cursor goes when rows below it fold. */
function LiveRegion({ above, below, ...line }: LiveRegionProps): ReactNode {
  return (
    <Box flexDirection="column">
      <Rows rows={above} />
      <StatusLine {...line} />
      <Rows rows={below} />
    </Box>
  );
}

export function layOutLiveRegion(props: LiveRegionProps, columns: number): string[] {
  return renderToString(<LiveRegion {...props} />, { columns }).split("\n");
}
