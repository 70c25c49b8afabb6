/** Nine letters and digits is the one form that every wire accepts. */
const REWRITTEN_LENGTH = 9;

/** Gives each call of one request an id that the wire accepts and that no other call has. */
export class ToolIds {
  readonly #pattern: RegExp;
  readonly #taken: Set<string>;

  constructor(pattern: RegExp, taken = new Set<string>()) {
    this.#pattern = pattern;
    this.#taken = taken;
  }

  copy(): ToolIds {
    return new ToolIds(this.#pattern, new Set(this.#taken));
  }

  /** A model's own ids are trusted to suit its wire, but some servers start again from `call_0` on every turn. */
  assign(id: string, isOwn: boolean): string {
    let assigned = id !== "" && (isOwn || this.#pattern.test(id)) ? id : hashed(id);
    while (this.#taken.has(assigned)) assigned = hashed(`${assigned}#${this.#taken.size}`);
    this.#taken.add(assigned);
    return assigned;
  }
}

/** For a call that came without an id. */
export function inventToolId(): string {
  return hashed(crypto.randomUUID());
}

function hashed(text: string): string {
  return Bun.hash.wyhash(text).toString(36).padStart(REWRITTEN_LENGTH, "0").slice(-REWRITTEN_LENGTH);
}
