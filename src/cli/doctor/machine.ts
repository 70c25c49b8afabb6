// The terminal, and the programs that the tools rely on.

import { isatty } from "node:tty";
import { childEnvironment } from "../../platform/environment.ts";
import { tryOr } from "../../platform/errors.ts";
import { detectColorMode } from "../../render/theme/color-support.ts";
import { SettingsManager } from "../../runtime/config/settings-manager.ts";
import { rgPath } from "../../tools/search/ripgrep-path.ts";
import { posixShell } from "../../tools/shell/shells.ts";
import { detectPictureProtocol } from "../../ui/terminal/pictures.ts";
import { absent, attempt, broken, good, type Topic, warning } from "./finding.ts";

const PROBE_TIMEOUT_MS = 5_000;
const NO_RIPGREP = "ripgrep does not run. The temporary directory must exist, and allow programs to run.";
const COLORS = { truecolor: "true colour", "256color": "256 colours", none: "no colour" };

export function checkTerminal(): Topic {
  const { TERM = "unknown", TERM_PROGRAM, TMUX } = process.env;
  const pictures = detectPictureProtocol();
  const size = isatty(1) ? `${process.stdout.columns}x${process.stdout.rows}` : "output is not a terminal";
  const findings = [
    good([TERM_PROGRAM, TERM, size, COLORS[detectColorMode()]].filter(Boolean).join(", ")),
    pictures ? good(`images use the ${pictures} protocol`) : absent("no inline images"),
  ];
  if (TMUX && firstLineOf(["tmux", "show-options", "-sv", "extended-keys"]) === "off") {
    findings.push(warning("tmux cannot tell Shift+Enter from Enter. Add `set -s extended-keys on` to tmux.conf."));
  }
  return ["Terminal", findings];
}

export async function checkPrograms(): Promise<Topic> {
  const shell = await attempt(() => {
    const command = posixShell(SettingsManager.create().values.shellPath)("echo works");
    if (firstLineOf(command) === "works") return [good(`shell: ${command[0]}`)];
    return [broken(`The shell ${command[0]} does not run. Set shellPath in settings.json.`)];
  });
  const [ripgrep, git] = [rgPath, "git"].map((program) => firstLineOf([program, "--version"]));
  const findings = [
    ...shell,
    ripgrep ? good(ripgrep) : broken(NO_RIPGREP),
    git ? good(git) : absent("no git: /undo, worktrees and git packages need it"),
  ];
  return ["Programs", findings];
}

function firstLineOf(command: string[]): string | undefined {
  const probe = tryOr(() => Bun.spawnSync(command, { env: childEnvironment(), timeout: PROBE_TIMEOUT_MS }));
  return probe?.success ? probe.stdout.toString().split("\n")[0]?.trim() : undefined;
}
