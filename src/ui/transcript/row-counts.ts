/** The height of each block, as a Fenwick tree: sums and look-ups take logarithmic time in the session's length. */
export class RowCounts {
  readonly #counts: number[] = [];
  /** From 1: entry `n` holds the sum of the `n & -n` counts that end with the nth. */
  readonly #sums: number[] = [0];

  get total(): number {
    return this.before(this.#counts.length);
  }

  push(count: number): void {
    const place = this.#counts.push(count);
    this.#sums.push(count + this.before(place - 1) - this.before(place - (place & -place)));
  }

  set(index: number, count: number): void {
    const change = count - (this.#counts[index] ?? count);
    if (change === 0) return;
    this.#counts[index] = count;
    for (let place = index + 1; place < this.#sums.length; place += place & -place) {
      this.#sums[place] = (this.#sums[place] ?? 0) + change;
    }
  }

  /** The rows of all the blocks before this one. */
  before(index: number): number {
    let sum = 0;
    for (let place = index; place > 0; place -= place & -place) sum += this.#sums[place] ?? 0;
    return sum;
  }

  /** The block that holds a row; the last one for a row past the end. */
  indexAt(row: number): number {
    let [low, high] = [0, this.#counts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.before(middle) <= row) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}
