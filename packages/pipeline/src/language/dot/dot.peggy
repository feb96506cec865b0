// Directed DOT. The result's types are in syntax.ts. Line ends are already "\n".
// Wherever only one thing can come next, the last alternative reports it missing, so nothing is parsed twice.

{{
  // Peggy wants the braces in a block of code to balance, even in strings.
  const [OPEN, CLOSE] = ["`{`", "`}`"];

  const ESCAPES = { '"': '"', "\\": "\\", n: "\n", t: "\t" };
  // A backslash at the end of a line joins it to the next, even with blanks after it that nobody can see.
  const unescape = (text) => text.replace(/\\(?:(["\\nt])|[ \t]*\n)/g, (_, character) => ESCAPES[character] ?? "");

  const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', nbsp: " " };
  const htmlToText = (html) =>
    html
      .replace(/<br\b[^<>]*>/gi, "\n")
      .replace(/<[^<>]*>/g, "")
      .replace(/&(amp|lt|gt|quot|nbsp);/g, (_, name) => ENTITIES[name])
      .trim();
}}

{
  const { fail, maxDepth } = options;
  let depth = 0;
  let lastString = { start: 0, end: 0 };

  const lineAt = (at) => input.slice(0, at).split("\n").length;

  function missing(what, fix, at) {
    const [found] = /^(?:->|[\p{L}\p{N}_]+|[^])/u.exec(input.slice(at, at + 40)) ?? [];
    const message = `Expected ${what}, but found ${found ? `\`${found}\`` : "the end of the file"}.`;
    fail(message, quotingAdvice(found, at) ?? fix, at);
  }

  // A quote too many or too few is noticed some way after the mistake.
  function quotingAdvice(found, at) {
    if (/^['`“”‘’]/.test(found ?? "")) return 'Write strings in straight double quotes: "like this".';
    const { start, end } = lastString;
    const runsIntoText = /[\p{L}\p{N}$@]/u.test(input[end] ?? "");
    if (end === 0 || !runsIntoText || input.slice(end, at).includes("\n")) return undefined;
    return input.slice(start, end).includes("\n")
      ? `Close the string that starts on line ${lineAt(start)}, or write a quote inside it as \\".`
      : 'Write a quote inside a string as \\".';
  }
}

// A rule with a name in quotes does not track what else it expected, which is faster.
File "pipeline"
  = _ at:Here Header _ name:(@Id _)? statements:(Block / MissingBlock) _ (";" _)* End
    { return { name: name ?? "", statements, offset: at }; }

Header
  = "digraph"i !IdCharacter
  / "strict"i !IdCharacter
    { fail("A pipeline cannot be `strict`, which would merge routes between the same two nodes.", "Remove `strict`.", offset()); }
  / "graph"i !IdCharacter
    { fail("A pipeline is a directed graph.", "Write `digraph`, and `->` for edges.", offset()); }
  / "" { missing("`digraph`", "A pipeline looks like: digraph Name { start -> work -> exit }", offset()); }

MissingBlock
  = "" { missing(OPEN, 'Write `digraph Name { ... }`, with quotes around a name that has spaces.', offset()); }

End
  = !.
  / "digraph"i { fail("A file holds one graph.", "Move this graph to a file of its own.", offset()); }
  / "" { missing("the end of the file", `Remove this, or the extra ${CLOSE} before it.`, offset()); }

Block
  = at:Open _ ([;,] _)* statements:(@Statement _ ([;,] _)*)* close:Here closed:"}"? {
      if (!closed && close === input.length) fail(`This ${OPEN} is never closed.`, `Add the missing ${CLOSE}.`, at);
      if (!closed) missing(`a node, an edge or ${CLOSE}`, "Write a node as `id [name=value]` and an edge as `a -> b`.", close);
      depth--;
      return statements;
    }

Open
  = "{" {
      if (++depth > maxDepth + 1) {
        fail(`Subgraphs are nested more than ${maxDepth} levels deep, which is the limit.`, "Flatten them.", offset(), "limit");
      }
      return offset();
    }

Statement
  = target:$("graph"i / "node"i / "edge"i) _ attributes:AttributeLists
    { return { type: "defaults", target: target.toLowerCase(), attributes }; }
  / at:Here name:Id _ "=" value:Value
    { return { type: "defaults", target: "graph", attributes: [{ name, value, offset: at }] }; }
  / head:Endpoint tail:(_ Arrow _ @(Endpoint / MissingEndpoint))* attributes:(_ @AttributeLists)?
    { return { type: "chain", endpoints: [head, ...tail], attributes: attributes ?? [] }; }

Arrow
  = "->"
  / ("-->" / "--" / "=>" / "<-" / "→" / [–—] ">")
    { fail(`\`${text()}\` is not an edge.`, "Write an edge as `from -> to`.", offset()); }

MissingEndpoint
  = "" { missing("a node after `->`", "Name the node that this edge leads to.", offset()); }

Endpoint
  = "subgraph"i !IdCharacter _ name:(@Id _)? statements:(Block / MissingSubgraphBlock)
    { return { type: "subgraph", name: name ?? "", statements }; }
  / statements:Block { return { type: "subgraph", name: "", statements }; }
  / head:Node tail:(_ "," _ @Node !(_ "="))* { return { type: "nodes", nodes: [head, ...tail] }; }

MissingSubgraphBlock
  = "" { missing(OPEN, "Write `subgraph name { ... }`.", offset()); }

// A port, as in `a:n`, only says where Graphviz draws an edge.
Node
  = word:$("digraph"i / "graph"i / "node"i / "edge"i) !(IdCharacter / [.-] IdCharacter)
    { fail(`\`${word}\` is a keyword of DOT.`, `Write \`${word} [name=value]\` for defaults, or "${word}" for a node.`, offset()); }
  / id:Id (_ ":" _ Id)|0..2| { return { id, offset: offset() }; }

AttributeLists
  = lists:AttributeList|1.., _| { return lists.flat(); }

AttributeList
  = "[" _ ([;,] _)* @(@Attribute _ ([;,] _)*)* ("]" / MissingBracket)

MissingBracket
  = "" { missing("an attribute or `]`", "Close the list with `]`, and put quotes around a value that is more than a word.", offset()); }

Attribute
  = name:Id _ at:Here equals:"="? &{
      return equals ?? missing(
        `\`=\` after \`${name.slice(0, 40)}\``,
        "Write each attribute as name=value, with quotes around a value that has spaces, and close the list with `]`.",
        at,
      );
    } value:Value
    { return { name, value, offset: offset() }; }

Value
  = [ \t]* @$("#" [0-9a-f]i|6..8|) !IdCharacter
  / _ @(Strings / Html / BareValue / MissingValue)

BareValue
  = $(!['`“”‘’] (IdCharacter / [.:@$+*%~] / "-" !">" / "/" ![/*])+)

MissingValue
  = "" { missing("a value", 'Give a value after `=`. An empty one is "".', offset()); }

Id
  = Strings
  / $("-"? "."? IdCharacter+ ([.-] IdCharacter+)*)

// Everything beyond ASCII counts as a letter, as it does for Graphviz, except spaces, dashes, quotes and an arrow.
IdCharacter
  = [a-zA-Z0-9_\u00a1-\u1fff\u2030-\u205e\u2061-\u2191\u2193-\u2fff\u3001-\ufefe\uff00-\uffff]

Strings
  = parts:String|1.., _ "+" _| { return parts.join(""); }

String
  = '"' body:$([^"\\]+ / "\\" .)* closed:'"'? {
      if (!closed) {
        const fix = quotingAdvice("", offset()) ?? 'Add the closing ". A backslash just before it is written \\\\.';
        fail("This string is never closed.", fix, offset());
      }
      lastString = range();
      return unescape(body);
    }

Html
  = "<" body:$([^<>]+ / "<" [^<>]* ">")* ">" { return htmlToText(body); }

Here
  = "" { return offset(); }

_
  = ([ \t\n\v\f\x1a\u00a0\u2000-\u200b\u2028\u2029\u202f\u205f\u2060\u3000\ufeff] / "\\" [ \t]* "\n" / &[/#] Comment)*

Comment
  = ("//" / "#") [^\n]*
  / "/*" ([^*]+ / "*" !"/")* closed:"*/"? { if (!closed) fail("This comment is never closed.", "Add `*/`.", offset()); }
