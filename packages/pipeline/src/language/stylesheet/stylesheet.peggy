// A model stylesheet. The result's type is in stylesheet.ts.

{
  // Peggy wants the braces in a block of code to balance, even in strings.
  const [OPEN, CLOSE] = ["`{`", "`}`"];

  function missing(what, at) {
    const [rest] = input.slice(at, at + 30).split("\n");
    const fix = "Write each rule as `selector { llm_model: name; }`, where a selector is *, a shape, .class or #id.";
    options.fail(`expected ${what}, but found ${rest ? `\`${rest}\`` : "the end"}`, fix, at);
  }
}

Stylesheet
  = _ @(@Rule _ (";" _)*)* (!. / MissingSelector)

Rule
  = selectors:Selector|1.., _ "," _| _ ("{" / MissingOpen) _ (";" _)* declarations:(@Declaration _ ([;,] _)*)* ("}" / MissingClose)
    { return { selectors, declarations }; }

Selector
  = "*" { return { type: "all", name: "" }; }
  / "#" name:(String / Name) { return { type: "id", name }; }
  / "." name:Name { return { type: "class", name: name.toLowerCase() }; }
  / name:Name { return { type: "shape", name: name.toLowerCase() }; }

Declaration
  = property:$[a-z0-9_.-]i+ _ ([:=] / MissingColon) _ value:(String / BareValue / MissingValue)
    { return { property, value }; }

Name
  = $[a-z0-9_\u00c0-\ud7ff-]i+

String
  = '"' @$[^"]* '"'
  / "'" @$[^']* "'"

// Model ids hold dots, colons and slashes, as in `meta/llama3.1:8b`.
BareValue
  = $(!"/*" [^ \t\n\u00a0;,{}"'])+

MissingSelector = "" { missing("a selector", offset()); }
MissingOpen = "" { missing(OPEN, offset()); }
MissingClose = "" { missing(`a property or ${CLOSE}`, offset()); }
MissingColon = "" { missing("`:`", offset()); }
MissingValue = "" { missing("a value", offset()); }

_
  = ([ \t\n\u00a0]+ / "//" [^\n]* / "/*" (!"*/" .)* "*/")*
