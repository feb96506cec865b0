import { memo, useState } from "react";
import { Button } from "../ui/button.js";
import { plainOutput } from "../ui/format.js";
import "./text.css";

const TAIL_LENGTH = 20_000;

/** What a program printed. Of a great deal, the end is shown first. */
export const Output = memo(function Output({ text }: { text: string }) {
  const [isWhole, setWhole] = useState(false);
  const isCut = !isWhole && text.length > TAIL_LENGTH;
  return (
    <>
      {isCut && (
        <Button kind="quiet" onClick={() => setWhole(true)}>
          Show the earlier output
        </Button>
      )}
      <pre className="output">{plainOutput(isCut ? text.slice(-TAIL_LENGTH) : text)}</pre>
    </>
  );
});
