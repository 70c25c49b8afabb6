const COMPUTING = 0;
const STOPPED = 1;

/** What the two threads tell each other while a script computes, when no message can pass. */
export class SharedFlags {
  readonly #cells: Int32Array;

  constructor(readonly buffer = new SharedArrayBuffer(2 * Int32Array.BYTES_PER_ELEMENT)) {
    this.#cells = new Int32Array(buffer);
  }

  get computing(): boolean {
    return Atomics.load(this.#cells, COMPUTING) === 1;
  }

  set computing(value: boolean) {
    Atomics.store(this.#cells, COMPUTING, Number(value));
  }

  get stopped(): boolean {
    return Atomics.load(this.#cells, STOPPED) === 1;
  }

  stop(): void {
    Atomics.store(this.#cells, STOPPED, 1);
  }
}
