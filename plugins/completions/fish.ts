import { type Command, type CompletionSpec, type Option, quote, type Value } from "./spec.ts";

export function fishScript({ options, commands }: CompletionSpec): string {
  const rules = [
    ...options.map(completeOption),
    ...commands.flatMap(completeCommand),
    `-n 'string match -q -- "@*" (commandline -ct)' -f -a '(__atomic_attachments)'`,
  ];
  return `function __atomic_after
    test "$argv" = "$(string join ' ' -- (commandline -opc)[2..])"
end

function __atomic_in
    set -l words (commandline -opc)
    contains -- "$words[2]" $argv
end

function __atomic_takes_options
    not __atomic_in ${commands.map(({ name }) => name).join(" ")}
end

function __atomic_attachments
    __fish_complete_path (commandline -ct | string sub -s 2) | string replace -r '^' @
end

${rules.map((rule) => `complete -c atomic ${rule}\n`).join("")}`;
}

/** Shorts are declared as "old" options, which fish never joins: `-nbt` is one option. */
function completeOption({ long, short, summary, value, optional }: Option): string {
  const names = `-l ${long}${short ? ` -o ${short}` : ""}`;
  return `-n __atomic_takes_options ${names}${optional ? "" : completeValue(value)} -d ${quote(summary)}`;
}

function completeValue(value: Value): string {
  if (value.kind === "choice") return ` -x -a ${quote(value.choices.join(" "))}`;
  return { file: " -r", directory: " -x -a '(__fish_complete_directories)'", text: " -x", none: "" }[value.kind];
}

function completeCommand({ name, summary, verbs, flags }: Command): string[] {
  return [
    `-n __atomic_after -f -a ${name} -d ${quote(summary)}`,
    ...(verbs.length > 0 ? [`-n '__atomic_after ${name}' -f -a ${quote(verbs.join(" "))}`] : []),
    `-n '__atomic_in ${name}' ${flags.map((flag) => flag.replace(/^--?/, (dashes) => (dashes === "--" ? "-l " : "-o "))).join(" ")}`,
  ];
}
