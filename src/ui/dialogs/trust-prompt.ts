import { readdirSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, relative } from "node:path";
import { tryOr } from "../../platform/errors.ts";
import { abbreviateHome, isInside } from "../../platform/paths.ts";
import { APP_NAME } from "../../platform/product.ts";
import { plainText } from "../../render/sanitize.ts";
import type { TrustAnswer } from "../../runtime/config/trust.ts";
import { type Choice, choose } from "./choice.tsx";
import type { DialogHost } from "./open-dialog.ts";

const LISTED_NAMES = 6;

/** Asks whether a project may configure the agent, listing the files that would then be loaded. */
export function askTrust(
  host: DialogHost,
  cwd: string,
  gated: readonly string[],
  standing = "",
): Promise<TrustAnswer | undefined> {
  const { theme } = host;
  const name = (path: string): string => plainText(path).replaceAll("\n", "␊");
  const files = gated.map((path) => {
    const shown = name(isInside(cwd, path) ? relative(cwd, path) : abbreviateHome(path));
    return `  ${theme.fg("warning", shown)}  ${theme.fg("muted", name(contentsOf(path)))}`;
  });
  const stakes =
    files.length > 0
      ? ["These files can instruct the agent and run code as you. They load only if you trust the project:", ...files]
      : ["It has no settings, extensions or context files yet. Any that are added later load only if you trust it."];
  const text = [
    `${APP_NAME} is working in ${theme.bold(name(abbreviateHome(cwd)))}` +
      theme.fg("muted", standing && `, which ${standing}`),
    "",
    ...stakes,
  ];
  return choose(host, { title: "Trust this project?", text: text.join("\n"), choices: choicesFor(cwd) });
}

/** The first few names in a folder; nothing for a file. */
function contentsOf(path: string): string {
  const names = tryOr(() => readdirSync(path).sort(), []);
  const more = names.length > LISTED_NAMES ? ` and ${names.length - LISTED_NAMES} more` : "";
  return names.slice(0, LISTED_NAMES).join(", ") + more;
}

function choicesFor(cwd: string): Choice<TrustAnswer>[] {
  const parent = dirname(cwd);
  const wider = { label: "Trust its parent", detail: `all of ${abbreviateHome(parent)}, from now on` };
  return [
    { label: "Trust it", detail: "from now on", value: { trusted: true, saveFor: cwd } },
    // Trusting the home folder, or one above it, would trust every download.
    ...(isInside(parent, homedir()) ? [] : [{ ...wider, value: { trusted: true, saveFor: parent } }]),
    { label: "Trust it once", detail: "until atomic exits", value: { trusted: true } },
    { label: "Not now", detail: "ask again next time", value: { trusted: false } },
    { label: "Never", detail: "/trust changes this", value: { trusted: false, saveFor: cwd } },
  ];
}
