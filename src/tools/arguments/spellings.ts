// What other agents call their tools and arguments. Models were trained on those names, and send them to us.

const TOOL_SPELLINGS = {
  bash: "shell shell_command exec_command run_command execute_command run_shell_command run_terminal_cmd",
  read: "read_file view view_file",
  write: "write_file write_to_file create_file",
  edit: "apply_patch multi_edit edit_file replace str_replace search_replace",
  find: "glob find_files",
  grep: "grep_search search_file_content",
  ls: "list list_dir list_directory list_files",
  fetch_content: "web_fetch",
  subagent: "task agent",
};

const ARGUMENT_SPELLINGS = {
  path: "file_path file filename target_file absolute_path dir_path directory target_directory",
  paths: "path dir_path directory",
  offset: "start_line line_start",
  endLine: "line_end",
  limit: "head_limit max_results",
  content: "contents text file_text",
  input: "patch",
  oldText: "old_string old_str",
  newText: "new_string new_str",
  pattern: "query regex glob_pattern",
  glob: "include include_pattern file_pattern",
  ignoreCase: "-i case_insensitive",
  case: "case_sensitive",
  context: "-C context_lines",
  command: "cmd",
  cwd: "workdir working_dir working_directory dir dir_path directory",
  env: "environment",
  pty: "tty",
  background: "run_in_background is_background",
  body: "description content",
  task: "prompt",
  agent: "subagent_type",
};

/** Remarks for a person, which change nothing about a call. */
const ANNOTATIONS = new Set(["description", "explanation", "justification", "reason", "reasoning", "thought", "title"]);
/** Switches that ask for what we do anyway when they are false. */
const SWITCHES = new Set(["append", "replaceall", "background", "runinbackground", "isbackground", "dryrun"]);

/** `WebSearch`, `web_search` and `web-search` are one name. */
function foldName(name: string): string {
  return name.toLowerCase().replace(/[\s_-]/g, "");
}

/** The tool that `Bash`, `shell` or `functions.bash` stands for. */
export function toolMeant(written: string, names: readonly string[]): string | undefined {
  return meant(written.replace(/^(functions|default_api)[.:]/, ""), names, TOOL_SPELLINGS);
}

export function argumentMeant(written: string, names: readonly string[]): string | undefined {
  return meant(written, names, ARGUMENT_SPELLINGS);
}

/** A real name comes before any spelling, and what could mean two things means neither. */
function meant(written: string, names: readonly string[], spellings: Record<string, string>): string | undefined {
  if (names.includes(written)) return written;
  const isWritten = (name: string): boolean => foldName(name) === foldName(written);
  const spelled = Object.entries(spellings).flatMap(([name, list]) => (list.split(" ").some(isWritten) ? name : []));
  const [first, second] = names.some(isWritten)
    ? names.filter(isWritten)
    : names.filter((name) => spelled.includes(name));
  return second === undefined ? first : undefined;
}

/** Whether a call means the same without this unknown argument. */
export function isInert(key: string, value: unknown): boolean {
  if (value === null || value === undefined) return true;
  return ANNOTATIONS.has(foldName(key)) || (SWITCHES.has(foldName(key)) && String(value) === "false");
}
