const STYLE = /\x1b\[([\d;:]*)m|\x1b\]8;[^;]*;([^\x07\x1b]*)(?:\x07|\x1b\\)/g;
/** One SGR parameter, with the arguments of an extended colour. */
const PARAMETER = /[345]8;5;\d+|[345]8;2;\d+;\d+;\d+|[\d:]+/g;

export const END_LINK = "\x1b]8;;\x07";
export const RESET = "\x1b[0m";

/** The styles and the link that text has left open, to be closed at the end of a row and reopened on the next. */
export class OpenStyles {
  /** SGR parameters, by the parameter that ends them. */
  readonly #parameters = new Map<number, string>();
  #link = "";

  read(text: string): void {
    for (const [sequence, parameters, url] of text.matchAll(STYLE)) {
      if (parameters === undefined) this.#link = url ? sequence : "";
      else for (const parameter of parameters.match(PARAMETER) ?? ["0"]) this.#set(parameter);
    }
  }

  get opening(): string {
    return [...this.#parameters.values()].map((parameter) => `\x1b[${parameter}m`).join("") + this.#link;
  }

  get closing(): string {
    return (this.#link && END_LINK) + [...this.#parameters.keys()].map((code) => `\x1b[${code}m`).join("");
  }

  #set(parameter: string): void {
    const code = Number.parseInt(parameter, 10);
    const ending = endingOf(code);
    if (code === 0) this.#parameters.clear();
    else if (code === ending) this.#parameters.delete(ending);
    else this.#parameters.set(ending, parameter);
  }
}

function endingOf(code: number): number {
  if (code < 10) return Math.max(code, 2) + 20;
  if (code < 30) return code;
  if (code < 60) return Math.floor(code / 10) * 10 + 9;
  return code < 100 ? 39 : 49;
}
