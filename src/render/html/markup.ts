import { withoutControls } from "../sanitize.ts";

/** HTML that is safe to put in a page. A plain string never is. */
export class Markup {
  constructor(readonly source: string) {}
}

/** Most values are a name, a time or a count. */
const PLAIN = /^[\w .:·-]*$/;

type Value = Markup | string | number | false | undefined | readonly Value[];

/** A template in which every value is escaped and loses its control characters, unless it is Markup already. */
export function html(parts: TemplateStringsArray, ...values: Value[]): Markup {
  let source = parts[0] ?? "";
  for (let index = 0; index < values.length; index++) source += sourceOf(values[index]) + parts[index + 1];
  return new Markup(source);
}

function sourceOf(value: Value): string {
  if (typeof value === "string" && PLAIN.test(value)) return value;
  if (value === undefined || value === false) return "";
  if (typeof value === "number") return `${value}`;
  if (value instanceof Markup) return value.source;
  if (!Array.isArray(value)) return Bun.escapeHTML(withoutControls(String(value)));
  let source = "";
  for (const item of value) source += sourceOf(item);
  return source;
}
