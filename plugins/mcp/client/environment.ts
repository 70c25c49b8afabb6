// A local server is somebody else's program, so it gets what any program needs and what its entry names.

import { childEnvironment, type Environment, withheldVariables } from "atomic-agent/internal";

const SYSTEM = `PATH HOME USER LOGNAME SHELL TERM COLORTERM NO_COLOR LANG LANGUAGE LC_.* TZ TMPDIR TMP TEMP XDG_.*
  DISPLAY WAYLAND_DISPLAY XAUTHORITY DBUS_SESSION_BUS_ADDRESS BROWSER (DY)?LD_LIBRARY_PATH __CF_USER_TEXT_ENCODING`;
const WINDOWS = `(LOCAL)?APPDATA COMSPEC HOME(DRIVE|PATH) PATHEXT PROCESSOR_.* (COMMON)?PROGRAM(DATA|FILES.*|W6432)
  PSMODULEPATH SYSTEM(DRIVE|ROOT) USER(NAME|PROFILE|DOMAIN) WINDIR WSL.*`;
const NETWORK = "(.*_)?NO_PROXY SSL_CERT_(FILE|DIR) .*_CA_BUNDLE GIT_SSL_CA(INFO|PATH) JAVA_TOOL_OPTIONS";
/** Where runtimes, their version managers and their packages are found. */
const TOOLCHAINS = `.*_(HOME|ROOT) (NODE|NPM_CONFIG|NVM|FNM|COREPACK|BUN|DENO|UV|PIPX?|PYENV|CONDA|ASDF|MISE|NIX)_.*
  (DOCKER|DOTNET|RUSTUP|GEM|BUNDLE|RBENV|PLAYWRIGHT)_.* PYTHON.* VIRTUAL_ENV GO(PATH|ROOT|BIN|PROXY|FLAGS|PRIVATE)
  (YARN|PNPM|CONTAINERS?)_.*`;
/** Without these, a server would quietly work on another account or cluster than the user's shell does. */
const TARGETS = "AWS_(PROFILE|(DEFAULT_)?REGION|CONFIG_FILE) KUBECONFIG CLOUDSDK_.* GOOGLE_CLOUD_PROJECT GH_HOST";
const NAMES = [SYSTEM, WINDOWS, NETWORK, TOOLCHAINS, TARGETS].join(" ");
const ESSENTIAL = new RegExp(`^(${NAMES.replace(/\s+/g, "|")})$`, "i");
/** A launcher keeps its registry, password and all. Without it, it would run the public package of the same name. */
const REGISTRIES: [launcher: RegExp, variable: RegExp][] = [
  [/\b(p?npx|p?npm|bunx|yarn)\b/, /^(NPM_CONFIG|BUN_CONFIG|YARN|COREPACK)_.*REGISTRY/i],
  [/\b(uvx?|pipx)\b/, /^(UV|PIP)_(\w+_)?INDEX/],
];

export function serverEnvironment(command: readonly string[], own: Environment): Environment {
  const registries = REGISTRIES.filter(([launcher]) => launcher.test(command.join(" "))).flatMap(([, variable]) =>
    Object.keys(process.env).filter((name) => variable.test(name)),
  );
  return childEnvironment({ ...withheldVariables([...command, ...registries], ESSENTIAL), ...own });
}

/** For a server whose last words name a variable that it was not given. */
export function adviceOnVariables(log: string, env: Environment): string {
  const name = log.match(/\b[A-Z\d]+_\w+/g)?.find((word) => process.env[word] && env[word] === undefined);
  return name ? `\nIt was not given ${name}. To pass that on, add "env": {"${name}": "\${${name}}"} to its entry` : "";
}
