// Filling a prompt template's placeholders from what was typed after its name.

/** A quote counts only where an argument, or the value of `name=`, starts, and only if it is closed. */
const ARGUMENT = /([\w-]+=)?(?:"((?:\\"|[^"])*)"|'((?:\\'|[^'])*)')(\S*)|\S+/g;

const PLACEHOLDER = new RegExp(
  `(?<escaped>\\\\)?(?:${[
    /\$ARGUMENTS\[(?<index>\d+)\]/.source,
    /\$(?<plain>[1-9]\d*(?![.,]?\d)|@|ARGUMENTS\b)/.source,
    /\$\{(?<optional>\d+|@|ARGUMENTS)(?::-(?<fallback>[^}]*))?\}/.source,
    /\$\{@:(?<from>\d+)(?::(?<count>\d+))?\}/.source,
    /(?<!\$)\{\{\s*(?<name>[A-Za-z_][\w-]*)\s*\}\}/.source,
  ].join("|")})`,
  "g",
);

export const CODE_BLOCK = /^[ \t]*(`{3,}|~{3,})[^`\n]*\n[\s\S]*?(?:^[ \t]*\1[`~]*[ \t]*$|$(?![\s\S]))/gm;

type Groups = Partial<Record<string, string>>;

interface Argument {
  value: string;
  /** With its quotes, and the white space before it. */
  typed: string;
}

export function splitArguments(text: string): string[] {
  return parseArguments(text).map(({ value }) => value);
}

/** One pass, so a placeholder inside an argument stays as it was typed. Arguments that none takes are added. */
export function fillTemplate(template: string, typed: string): string {
  const found = placeholdersIn(template);
  const live = [...found.values()].filter(({ escaped }) => !escaped);
  const names = new Set(live.flatMap(({ name }) => name ?? []));
  const { named, positional } = assign(parseArguments(typed), names);
  const unused = new Set(positional);
  const take = (start: number, count?: number): Argument[] => {
    const taken = positional.slice(start, count === undefined ? undefined : start + count);
    for (const argument of taken) unused.delete(argument);
    return taken;
  };
  const [onlyName] = names.size === 1 && live.every(({ name }) => name) ? names : [];
  if (onlyName !== undefined) named.set(onlyName, `${named.get(onlyName) ?? ""} ${asTyped(take(0))}`.trim());

  const filled = template.replace(PLACEHOLDER, (whole, ...details) => {
    const groups = found.get(details.at(-3));
    if (!groups) return whole;
    const { escaped, name, from = "1", count, fallback = "" } = groups;
    if (escaped) return whole.slice(1);
    if (name !== undefined) return named.get(name) ?? whole;
    const position = positionOf(groups);
    if (position !== undefined) return take(position - 1, 1)[0]?.value || fallback;
    return asTyped(take(Math.max(Number(from) - 1, 0), count ? Number(count) : undefined)) || fallback;
  });
  return unused.size > 0 ? `${filled}\n\n${asTyped([...unused])}` : filled;
}

/** By offset. Prices and code look like placeholders too, and are not among them. */
function placeholdersIn(template: string): Map<number, Groups> {
  const prose = template.replace(CODE_BLOCK, (block) => " ".repeat(block.length));
  const matches = [...template.matchAll(PLACEHOLDER)]
    .filter((match) => prose[match.index] !== " " || match[0].includes("ARGUMENTS"))
    .map(({ index, groups = {} }): [number, Groups] => [index, groups]);
  const positions = new Set(matches.map(([, groups]) => (groups.escaped ? undefined : positionOf(groups))));
  let unbroken = 0;
  while (positions.has(unbroken + 1)) unbroken++;
  return new Map(matches.filter(([, { plain, escaped }]) => escaped || !(Number(plain) > unbroken)));
}

/** Of a placeholder for a single argument, counting from 1. */
function positionOf({ index, plain, optional }: Groups): number | undefined {
  const position = index === undefined ? Number(plain ?? optional) : Number(index) + 1;
  return Number.isNaN(position) ? undefined : position;
}

function parseArguments(text: string): Argument[] {
  let end = 0;
  return [...text.matchAll(ARGUMENT)].map((match) => {
    const [whole, key = "", double, single, tail] = match;
    const quoted = double?.replaceAll('\\"', '"') ?? single?.replaceAll("\\'", "'");
    const typed = text.slice(end, match.index) + whole;
    end += typed.length;
    return { value: quoted === undefined ? whole : key + quoted + tail, typed };
  });
}

function asTyped(args: readonly Argument[]): string {
  return args.reduce((text, { typed }) => text + typed, "").trim();
}

function assign(args: Argument[], names: ReadonlySet<string>): { named: Map<string, string>; positional: Argument[] } {
  const named = new Map<string, string>();
  const positional: Argument[] = [];
  for (const arg of args) {
    const name = /^([\w-]+)=/.exec(arg.value)?.[1];
    if (name !== undefined && names.has(name)) named.set(name, arg.value.slice(name.length + 1));
    else positional.push(arg);
  }
  return { named, positional };
}
