// Filling a prompt template's placeholders from what was typed after its name.

/** A quote counts only where an argument, or the value of `name=`, starts, and only if it is closed. */
const ARGUMENT = /([\w-]+=)?(?:"((?:\\"|[^"])*)"|'((?:\\'|[^'])*)')(\S*)|\S+/g;

const PLACEHOLDER = new RegExp(
  [
    /\$(?<plain>\d+|@|ARGUMENTS)/.source,
    /\$\{(?<optional>\d+|@|ARGUMENTS)(?::-(?<fallback>[^}]*))?\}/.source,
    /\$\{@:(?<from>\d+)(?::(?<count>\d+))?\}/.source,
    /\{\{\s*(?<name>[A-Za-z_][\w-]*)\s*\}\}/.source,
  ].join("|"),
  "g",
);

export function splitArguments(text: string): string[] {
  return [...text.matchAll(ARGUMENT)].map(([whole, key = "", double, single, tail]) => {
    const quoted = double?.replaceAll('\\"', '"') ?? single?.replaceAll("\\'", "'");
    return quoted === undefined ? whole : key + quoted + tail;
  });
}

/** One pass, so a placeholder inside an argument stays as it was typed. */
export function fillTemplate(template: string, typed: string): string {
  const found = [...template.matchAll(PLACEHOLDER)];
  if (found.length === 0) return typed.trim() ? `${template}\n\n${typed.trim()}` : template;

  const names = new Set(found.flatMap((match) => match.groups?.name ?? []));
  const { named, positional } = assign(splitArguments(typed), names);
  const [onlyName] = names.size === 1 && found.every((match) => match.groups?.name) ? names : [];
  if (onlyName !== undefined) named.set(onlyName, [named.get(onlyName) ?? [], positional].flat().join(" "));

  const argument = (key: string): string =>
    /^\d/.test(key) ? (positional[Number(key) - 1] ?? "") : positional.join(" ");
  return template.replace(PLACEHOLDER, (whole, ...details) => {
    const { plain, optional, fallback = "", from, count, name }: Partial<Record<string, string>> = details.at(-1);
    if (name !== undefined) return named.get(name) ?? whole;
    if (from === undefined) return argument(plain ?? optional ?? "") || fallback;
    const start = Math.max(Number(from) - 1, 0);
    return positional.slice(start, count === undefined ? undefined : start + Number(count)).join(" ");
  });
}

function assign(args: string[], names: ReadonlySet<string>): { named: Map<string, string>; positional: string[] } {
  const named = new Map<string, string>();
  const positional: string[] = [];
  for (const arg of args) {
    const name = /^([\w-]+)=/.exec(arg)?.[1];
    if (name !== undefined && names.has(name)) named.set(name, arg.slice(name.length + 1));
    else positional.push(arg);
  }
  return { named, positional };
}
