/** One remembered value, which is worked out again whenever something that it depends on has been replaced. */
export class Memo<Value> {
  #last: { inputs: readonly unknown[]; value: Value } | undefined;

  /** `inputs` are compared by identity. */
  get(inputs: readonly unknown[], compute: () => Value): Value {
    const last = this.#last;
    if (last?.inputs.length === inputs.length && inputs.every((input, index) => input === last.inputs[index])) {
      return last.value;
    }
    this.#last = { inputs, value: compute() };
    return this.#last.value;
  }
}
