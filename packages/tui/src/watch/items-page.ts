import type { ItemGroup, ItemReport, ReportedFan } from "@attractor/pipeline";
import { filterItems, ITEM_GROUPS, progressOf } from "@attractor/pipeline/internal/fold";
import { draftOf, edit } from "../input/draft.js";
import type { Key } from "../input/keys.js";
import { widthOf } from "../text/width.js";
import { itemFormatter, progressLine } from "../views/item-text.js";
import { oneLine, rule } from "./labels.js";
import type { Hint, Page, PageHost } from "./page.js";
import { Scroll, stepOf } from "./scrolling.js";

/** The bar, the filter and the rule. */
const FIXED_ROWS = 3;

/** A list, and the run or child run that it is in. */
export interface RunFan {
  readonly runId: string;
  readonly fan: ReportedFan;
}

/** The table of a `for_each`'s items, to filter by status, search and open. */
export class ItemsPage implements Page {
  readonly #scroll = new Scroll("top");
  #lists: readonly RunFan[] = [];
  /** Counted from the first list. Until a person chooses, it is the latest. */
  #listIndex = -1;
  #group: ItemGroup | undefined;
  #search = draftOf("");
  #isSearching = false;
  #items: readonly ItemReport[] = [];
  #position = 0;

  constructor(
    private readonly host: PageHost,
    private readonly readLists: () => Promise<readonly RunFan[]>,
    private readonly pageOf: (runId: string, item: ItemReport) => Promise<Page>,
  ) {}

  get hints(): Hint[] {
    if (this.#isSearching) {
      return [
        ["enter", "keep"],
        ["esc", "clear"],
      ];
    }
    const hints: (Hint | false)[] = [
      ["↑↓", "move"],
      this.#items.length > 0 && ["enter", "open"],
      ["f", "filter"],
      ["/", "search"],
      this.#lists.length > 1 && ["tab", "next list"],
      ["esc", "back"],
      ["q", "quit"],
    ];
    return hints.filter((hint) => !!hint);
  }

  async load(): Promise<void> {
    this.#lists = await this.readLists();
    if (this.#listIndex < 0) this.#listIndex = this.#lists.length - 1;
    this.#filter();
  }

  draw(height: number): ReturnType<Page["draw"]> {
    const { canvas } = this.host;
    const { paint, width } = canvas;
    const fan = this.#list?.fan;
    if (!fan) return { rows: [] };
    this.#scroll.view(this.#items, height - FIXED_ROWS);
    this.#scroll.reveal(this.#position);
    const inView = this.#scroll.view(this.#items, height - FIXED_ROWS);
    const format = itemFormatter(inView, paint, Math.floor(width / 2));
    const rows = inView.map(
      (item) => `${item === this.#items[this.#position] ? paint("cyan", "❯") : " "} ${format(item)}`,
    );
    const shown = `${paint("dim", "Showing")} ${this.#group ?? "all"}`;
    const lead = `${shown}  ${paint("dim", "Search")} `;
    const { text, cursor } = this.#search;
    return {
      rows: [
        progressLine(fan, paint, width),
        this.#isSearching || text ? lead + oneLine(text) : shown,
        rule(this.#scroll.place, canvas),
        ...(rows.length > 0 ? rows : ["No item matches."]),
      ],
      cursor: this.#isSearching
        ? { row: 1, column: Math.min(width - 1, widthOf(lead + text.slice(0, cursor))) }
        : undefined,
      animated: fan.counts.running > 0,
    };
  }

  async press(key: Key): Promise<void> {
    const step = stepOf(key, this.#scroll.height);
    const pressed = key.text ?? key.name;
    const [runId, item] = [this.#list?.runId, this.#items[this.#position]];
    if (this.#isSearching) this.#type(key);
    else if (step !== undefined) this.#position = Math.max(0, Math.min(this.#items.length - 1, this.#position + step));
    else if (key.pasted) return;
    else if (pressed === "q") this.host.quit();
    else if (pressed === "escape" || pressed === "left") this.host.close(this);
    else if (pressed === "/") this.#isSearching = true;
    else if (pressed === "f") this.#nextGroup();
    else if (pressed === "tab") {
      this.#listIndex = (this.#listIndex + 1) % this.#lists.length;
      this.#filter();
    } else if (runId && item && (pressed === "enter" || pressed === "right")) {
      await this.host.open(await this.pageOf(runId, item));
    }
  }

  get #list(): RunFan | undefined {
    return this.#lists[this.#listIndex];
  }

  #type(key: Key): void {
    if (key.name === "enter" || key.name === "escape") this.#isSearching = false;
    if (key.name !== "enter") this.#search = key.name === "escape" ? draftOf("") : edit(this.#search, key);
    this.#filter();
  }

  /** Goes through the groups that have items, and then back to all. */
  #nextGroup(): void {
    const progress = this.#list && progressOf(this.#list.fan);
    const later = ITEM_GROUPS.slice(this.#group ? ITEM_GROUPS.indexOf(this.#group) + 1 : 0);
    this.#group = later.find((group) => progress?.[group]);
    this.#filter();
  }

  /** The selection stays on its item while others come and go, so that a key does not hit another. */
  #filter(): void {
    const selected = this.#items[this.#position]?.cursor;
    this.#items = filterItems(this.#list?.fan.items ?? [], { group: this.#group, search: this.#search.text });
    this.#position = Math.max(
      0,
      this.#items.findIndex(({ cursor }) => cursor === selected),
    );
  }
}
