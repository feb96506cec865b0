// An edge's condition. The result's type is in condition.ts, and parse-condition.ts maps other runners' spellings.

{{
  const combine = (type, operands) => (operands.length === 1 ? operands[0] : { type, operands });
}}

{
  const { fail, maxDepth } = options;
  let depth = 0;

  function missing(what, fix, at) {
    const rest = input.slice(at, at + 30);
    fail(`expected ${what}, but found ${rest ? `\`${rest}\`` : "the end"}`, fix, at);
  }
}

Condition
  = _ @Or _ (!. / Leftover)

Leftover
  = "" {
      const fix = "Compare with =, !=, <, <=, >, >= or contains, join tests with && or ||, and quote a value that holds any of them.";
      missing("an operator", fix, offset());
    }

Or
  = operands:And|1.., _ ("||" / "or"i __) _| { return combine("or", operands); }

And
  = operands:Term|1.., _ ("&&" / "and"i __) _| { return combine("and", operands); }

Term
  = ("!" / "not"i &(__ Key / _ "(")) Deeper _ operand:Term { depth--; return { type: "not", operand }; }
  / "(" Deeper _ inner:Or _ (")" / MissingParenthesis) { depth--; return inner; }
  / key:Key __ "not"i __ "contains"i __ value:Value
    { return { type: "not", operand: { type: "compare", key, operator: "contains", value } }; }
  / key:Key operator:Operator _ value:Value { return { type: "compare", key, operator, value }; }
  / key:Key { return { type: "present", key }; }
  / "" { missing("a test", "Write a test such as outcome=success or context.score > 3.", offset()); }

Deeper
  = "" {
      if (++depth > maxDepth) fail(`it is nested more than ${maxDepth} levels deep, which is the limit`, "Simplify it.", offset());
    }

MissingParenthesis
  = "" { missing("`)`", "Close the parenthesis.", offset()); }

// A key may be written as a prompt would name it.
Key
  = "${" @Name "}"
  / "$"? @Name

Name
  = $([a-z_\u00c0-\u1fff\u3040-\ud7ff]i KeyCharacter* ("." KeyCharacter+)*)

KeyCharacter
  = [a-z0-9_\u00c0-\u1fff\u3040-\ud7ff-]i

Operator
  = _ "==" { return "="; }
  / _ @("!=" / "<=" / ">=" / "=" / "<" / ">")
  / __ "contains"i &(__ / ["']) { return "contains"; }

Value
  = '"' body:$([^"\\]+ / "\\" .)* ('"' / MissingQuote)
    { return body.replace(/\\(["\\nt])/g, (_, character) => ({ n: "\n", t: "\t" })[character] ?? character); }
  / "'" @$[^']* ("'" / MissingQuote)
  / $(Word (__ !Conjunction Word)*)?

MissingQuote
  = "" { missing("a closing quote", "Close the quoted value.", offset()); }

// An unquoted value may be several words, as in `preferred_label=Fix and retry`.
Word
  = ([^ \t\n\u00a0&|()=<>!"] / "!" !"=" / "(" [^&|()=<>]* ")")+

Conjunction
  = ("and"i / "or"i) __ ([(!] / ("not"i __)? (Key Operator / "context."i))

_
  = __?

__
  = [ \t\n\u00a0]+
