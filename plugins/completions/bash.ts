import { type Command, type CompletionSpec, quote, spellingsOf, type Value } from "./spec.ts";

/** Keeps to what bash 3.2 has, which is the one that macOS ships. An empty answer makes bash offer files. */
export function bashScript({ options, commands }: CompletionSpec): string {
  const values = options
    .filter(({ value, optional }) => value.kind !== "none" && !optional)
    .map((option) => `    ${spellingsOf(option).join("|")}) ${completeValue(option.value)}return ;;`);
  return `_atomic_words() { COMPREPLY=($(compgen -W "$1" -- "$word")); }

_atomic_attachments() {
  local path
  while IFS= read -r path; do
    if [[ -d $path ]]; then path+=/; compopt -o nospace 2>/dev/null; fi
    COMPREPLY+=("@$(printf %q "$path")")
  done < <(compgen -f -- "\${word#@}")
}

_atomic() {
  local word=$2 previous=$3
  COMPREPLY=()
  # Bash makes three words of --mode=json.
  [[ $previous == = ]] && previous=\${COMP_WORDS[COMP_CWORD-2]}
  ((COMP_CWORD > 1)) && case \${COMP_WORDS[1]} in
${commands.map(completeCommand).join("\n")}
  esac
  case $previous in
${values.join("\n")}
  esac
  case $word in
    -*) ${offer(options.flatMap(spellingsOf))} ;;
    @*) _atomic_attachments ;;
    *) ((COMP_CWORD == 1)) && ${offer(commands.map(({ name }) => name))} ;;
  esac
}

complete -o default -F _atomic atomic
`;
}

function completeCommand({ name, verbs, flags }: Command): string {
  const verb = verbs.length > 0 ? ` elif ((COMP_CWORD == 2)); then ${offer(verbs)};` : "";
  return `    ${name}) if [[ $word == -* ]]; then ${offer(flags)};${verb} fi; return ;;`;
}

function completeValue(value: Value): string {
  if (value.kind === "file") return "";
  const noFiles = "compopt +o default 2>/dev/null; ";
  if (value.kind === "choice") return `${noFiles}${offer(value.choices)}; `;
  return value.kind === "directory" ? "compopt +o default -o dirnames 2>/dev/null; " : noFiles;
}

function offer(words: readonly string[]): string {
  return `_atomic_words ${quote(words.join(" "))}`;
}
