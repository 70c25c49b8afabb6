import { type Command, type CompletionSpec, type Option, quote, spellingsOf, type Value } from "./spec.ts";

/** Works both sourced and as `_atomic` in a folder of `fpath`. */
export function zshScript({ options, commands }: CompletionSpec): string {
  return `#compdef atomic

_atomic_arguments() {
  local -a commands=(
${commands.map(({ name, summary }) => `    ${quote(`${name}:${summary}`)}`).join("\n")}
  )
  if compset -P @; then _files; else { ((CURRENT == 2)) && _describe command commands } || _files; fi
}

_atomic() {
  ((CURRENT > 2)) && case $words[2] in
${commands.map(completeCommand).join("\n")}
  esac
  _arguments -S \\
${options
  .flatMap(specsOf)
  .map((spec) => `    ${quote(spec)} \\`)
  .join("\n")}
    '*: :_atomic_arguments'
}

if [[ $funcstack[1] == _atomic ]]; then _atomic "$@"; else compdef _atomic atomic; fi
`;
}

function completeCommand({ name, verbs, flags }: Command): string {
  const verb = verbs.length > 0 ? `{ ((CURRENT == 3)) && compadd -- ${verbs.join(" ")} } || ` : "";
  return `    ${name}) if [[ $PREFIX == -* ]]; then compadd -- ${flags.join(" ")}; else ${verb}_files; fi; return ;;`;
}

function specsOf(option: Option): string[] {
  const summary = option.summary.replace(/[[\]:\\]/g, "\\$&");
  if (option.value.kind === "none") return spellingsOf(option).map((name) => `${name}[${summary}]`);
  const value = `${option.optional ? "::" : ":"}${option.long}:${actionFor(option.value)}`;
  return spellingsOf(option).map((name) => `*${name}${name.startsWith("--") ? "=" : ""}[${summary}]${value}`);
}

function actionFor(value: Value): string {
  if (value.kind === "choice") return `(${value.choices.join(" ")})`;
  return { file: "_files", directory: "_files -/", text: " ", none: "" }[value.kind];
}
