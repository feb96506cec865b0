import { type JsonObject, parseJson } from "../model/json.js";

/** An object or list that has begun. `key` is the property whose value comes next. */
interface Open {
  items: JsonObject | unknown[];
  key: string | undefined;
  size: number;
}

const STRING_RUN = /[^"\\]*/y;
/** Copying a property takes about this many times as long as copying a list's item. */
const PROPERTY_WEIGHT = 8;

function put({ items, key }: Pick<Open, "items" | "key">, value: unknown): void {
  if (Array.isArray(items)) items.push(value);
  else if (key !== undefined && key !== "__proto__") items[key] = value;
}

/**
 * Reads a JSON object as it arrives, looking at each character once. Text before and after the object is skipped.
 * It does not check the syntax: the whole text is parsed properly at the end.
 */
export class PartialJson {
  /** Whether the next snapshot would differ from the last. */
  hasChanged = false;
  /** About how much a snapshot has to copy. Finished values are shared between snapshots. */
  snapshotCost = 0;
  /** A property that is null is left out, because it may only stand for "absent". */
  hasSkippedNull = false;
  readonly #open: Open[] = [];
  #root: unknown;
  #string: string | undefined;
  #escape = "";
  #word = "";

  write(text: string): void {
    for (let at = 0; at < text.length && this.#root === undefined; at++) {
      if (this.#string !== undefined && this.#escape === "") {
        STRING_RUN.lastIndex = at;
        STRING_RUN.test(text);
        this.#extend(text.slice(at, STRING_RUN.lastIndex));
        at = STRING_RUN.lastIndex;
        if (at === text.length) break;
      }
      if (this.#string === undefined) this.#readStructure(text.charAt(at));
      else this.#readStringMark(text.charAt(at));
    }
  }

  /** The value so far. Later writes do not change it. */
  snapshot(): unknown {
    this.hasChanged = false;
    if (this.#root !== undefined) return this.#root;
    return this.#open.reduceRight<unknown>((inner, { items, key }) => {
      if (Array.isArray(items)) return items.concat(inner === undefined ? [] : [inner]);
      const copy = { ...items };
      if (inner !== undefined) put({ items: copy, key }, inner);
      return copy;
    }, this.#string);
  }

  /** False while a property's name is being read. */
  #expectsValue(): boolean {
    const top = this.#open.at(-1);
    return top !== undefined && (Array.isArray(top.items) || top.key !== undefined);
  }

  #extend(text: string): void {
    this.#string += text;
    this.hasChanged ||= text !== "" && this.#expectsValue();
  }

  #readStringMark(char: string): void {
    if (this.#escape === "" && char === '"') {
      const top = this.#open.at(-1);
      if (this.#expectsValue()) this.#add(this.#string);
      else if (top) top.key = this.#string;
      this.#string = undefined;
      return;
    }
    this.#escape += char;
    if (this.#escape.length < (this.#escape[1] === "u" ? 6 : 2)) return;
    this.#extend(String(parseJson(`"${this.#escape}"`) ?? ""));
    this.#escape = "";
  }

  #readStructure(char: string): void {
    if (this.#open.length === 0 && char !== "{") return;
    if (!'{}[],:" \n\r\t'.includes(char)) {
      this.#word += char;
      return;
    }
    if (this.#word !== "") this.#endWord();
    if (char === '"') {
      this.#string = "";
      this.hasChanged ||= this.#expectsValue();
    } else if (char === "{" || char === "[") {
      this.#open.push({ items: char === "{" ? {} : [], key: undefined, size: PROPERTY_WEIGHT });
      this.snapshotCost += PROPERTY_WEIGHT;
      this.hasChanged = true;
    } else if (char === "}" || char === "]") {
      const closed = this.#open.pop();
      this.snapshotCost -= closed?.size ?? 0;
      this.#add(closed?.items);
    }
  }

  /** A number or a literal is shown only when it is whole, so that 1 never turns into 12. */
  #endWord(): void {
    const value = parseJson(this.#word);
    this.#word = "";
    const top = this.#open.at(-1);
    if (value === null && top && !Array.isArray(top.items)) {
      this.hasSkippedNull = true;
      top.key = undefined;
    } else if (value !== undefined) {
      this.#add(value);
      this.hasChanged = true;
    }
  }

  #add(value: unknown): void {
    const top = this.#open.at(-1);
    if (!top) {
      this.#root = value;
      return;
    }
    put(top, value);
    top.key = undefined;
    const weight = Array.isArray(top.items) ? 1 : PROPERTY_WEIGHT;
    top.size += weight;
    this.snapshotCost += weight;
  }
}
