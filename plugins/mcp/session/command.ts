// The /mcp command.

import { type AutocompleteItem, type ConfigDirs, type ExtensionContext, UserError } from "atomic-agent/plugin";
import { editEntry } from "../config/edit.ts";
import { EXPOSURES, type ServerPatch } from "../config/entry.ts";
import { configFileIn, configFiles } from "../config/locations.ts";
import type { Server } from "../server.ts";
import { describeInFull, headline, NO_SERVERS, serverNamed } from "../status.ts";

/** Gives what to tell the user, or a setting to save. */
type Action = (server: Server, ctx: ExtensionContext) => Promise<string | ServerPatch | undefined>;

const MEANINGS: Record<string, string> = {
  show: "its tools and prompts",
  exposure: "how tools are offered",
  direct: "listed in every request",
  deferred: "found by searching",
  codemode: "as deferred; the default",
  hidden: "cannot be called",
};

const ACTIONS: Record<string, Action> = {
  show: async (server) => describeInFull(server),
  reconnect: (server) => server.reconnect().then(() => headline(server)),
  async login(server, { ui, hasUI }) {
    const inShell = `atomic mcp login ${Bun.$.escape(server.name)}`;
    if (!hasUI) throw new UserError(`Login needs a terminal. In a shell, run: ${inShell}`);
    const title = `Log in to "${server.name}"`;
    let wasDismissed = false;
    const loggingIn = server.logIn({
      show: (url) => ui.notify(`${title} at:\n${url}`),
      async askForAddress(question, signal) {
        const pasted = await ui.input(`${title}\n${question}`, "", { signal });
        wasDismissed = pasted === undefined && !signal.aborted;
        return pasted;
      },
    });
    await loggingIn.catch((error: unknown) => wasDismissed || Promise.reject(error));
    return headline(server);
  },
  logout: (server) => server.logOut(),
  enable: async () => ({ enabled: true }),
  disable: async () => ({ enabled: false }),
  async exposure({ name, config }, ctx) {
    const exposure = await choose(ctx, `${name}\nHow should the model reach its tools?`, EXPOSURES, config.exposure);
    return exposure && { exposure };
  },
};
const VERBS = Object.keys(ACTIONS);

/** Gives what to tell the user. */
export async function runCommand(
  args: string,
  servers: readonly Server[],
  ctx: ExtensionContext,
  dirs: ConfigDirs,
): Promise<string | undefined> {
  const [, verb, name] = /^(\S*)\s*(.*)$/s.exec(args.trim()) ?? [];
  if (servers.length === 0) return NO_SERVERS;
  if (!verb && ctx.mode !== "tui") return servers.map(describeInFull).join("\n");
  if (verb && !VERBS.includes(verb)) throw new UserError(`Use /mcp, or /mcp ${VERBS.join("|")} <server>.`);
  const labels = servers.map(headline);
  const server = name
    ? serverNamed(name, servers)
    : servers[labels.indexOf((await ctx.ui.select("MCP servers", labels)) ?? "")];
  if (!server) return undefined;
  const outcome = await ACTIONS[verb || (await pickAction(server, ctx))]?.(server, ctx);
  return typeof outcome === "object" ? save(server, outcome, dirs) : outcome;
}

export function complete(prefix: string, servers: readonly Server[]): AutocompleteItem[] {
  const lines = prefix.includes(" ") ? VERBS.flatMap((verb) => servers.map(({ name }) => `${verb} ${name}`)) : VERBS;
  return lines.filter((line) => line.startsWith(prefix)).map((line) => ({ value: line, label: line }));
}

async function pickAction(server: Server, ctx: ExtensionContext): Promise<string> {
  const { enabled, type } = server.config;
  const usual = ["show", "reconnect", ...(type === "stdio" ? [] : ["login", "logout"]), "exposure", "disable"];
  const verbs = new Set(server.state.status === "needs-login" ? ["login", ...usual] : usual);
  const title = headline(server).replace(`${server.name}: `, () => `${server.name}\n`);
  return (await choose(ctx, title, enabled ? [...verbs] : ["enable"])) ?? "";
}

/** Offers each word with what it means. */
async function choose<Word extends string>(
  { ui }: ExtensionContext,
  title: string,
  words: readonly Word[],
  current?: Word,
): Promise<Word | undefined> {
  const labelOf = (word: Word): string => `${word.padEnd(9)}  ${MEANINGS[word] ?? ""}`.trimEnd();
  const choice = await ui.select(title, words.map(labelOf), { initial: current && labelOf(current) });
  return words.find((word) => labelOf(word) === choice);
}

/** Saves in the file that defines the server if that is ours to write, else as a patch in the next one that is. */
async function save({ name, definition: { source } }: Server, patch: ServerPatch, dirs: ConfigDirs): Promise<string> {
  const files = configFiles(dirs);
  const ours = [dirs.agentDir, ...dirs.projectDirs.slice(0, 1)].map(configFileIn);
  const file = ours.find((candidate) => files.indexOf(candidate) >= files.indexOf(source)) ?? source;
  await editEntry(file, name, (entry) => ({ ...entry, ...patch }));
  return `Saved in ${file}.`;
}
