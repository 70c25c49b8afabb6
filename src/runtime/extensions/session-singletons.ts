export type SharedKind<Value> = abstract new (...args: never[]) => Value;

/** What a session's extensions share with those of its children: at most one instance of each class. */
export class SharedValues {
  readonly #values = new Map<SharedKind<unknown>, unknown>();

  get<Value>(kind: SharedKind<Value>, create: () => Value): Value {
    return this.#values.getOrInsertComputed(kind, () => create()) as Value;
  }
}
