const FENCED = /^ *```\w*\n(.*?)\n *```/gms;

/** The JSON that a reply gives: all of it, or its last fenced block, or what lies between its outermost brackets. */
export function jsonInReply(reply: string): string | undefined {
  const between = (open: string, close: string): string =>
    reply.includes(open) ? reply.slice(reply.indexOf(open), reply.lastIndexOf(close) + 1) : "";
  const blocks = Array.from(reply.matchAll(FENCED), ([, block = ""]) => block).reverse();
  // The bracket that opens first encloses the other. Trying that other too would take a broken whole for its part.
  const outermost = /[{[]/.exec(reply)?.[0] === "[" ? between("[", "]") : between("{", "}");
  return [reply, ...blocks, outermost].find((text) => parseJson(text) !== undefined)?.trim();
}

/** The value that a text holds, or nothing if it is not JSON. */
export function parseJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
