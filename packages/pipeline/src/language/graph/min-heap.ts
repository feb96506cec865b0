/** A queue of numbers that gives up the smallest first. */
export class MinHeap {
  readonly #items: number[] = [];

  push(item: number): void {
    let index = this.#items.length;
    for (let parent = (index - 1) >> 1; index > 0 && this.#at(parent) > item; parent = (index - 1) >> 1) {
      this.#items[index] = this.#at(parent);
      index = parent;
    }
    this.#items[index] = item;
  }

  pop(): number | undefined {
    const [smallest] = this.#items;
    const last = this.#items.pop();
    if (last === undefined || this.#items.length === 0) return smallest;
    let index = 0;
    for (let child = this.#smallerChild(index); this.#at(child) < last; child = this.#smallerChild(index)) {
      this.#items[index] = this.#at(child);
      index = child;
    }
    this.#items[index] = last;
    return smallest;
  }

  #smallerChild(index: number): number {
    const left = 2 * index + 1;
    return this.#at(left + 1) < this.#at(left) ? left + 1 : left;
  }

  #at(index: number): number {
    return this.#items[index] ?? Number.POSITIVE_INFINITY;
  }
}
