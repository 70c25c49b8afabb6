// The /mcp command.

import { type AutocompleteItem, type ExtensionContext, type ExtensionUI, UserError } from "atomic-agent/plugin";
import { editEntry } from "../config/edit.ts";
import { EXPOSURES, type ServerPatch } from "../config/entry.ts";
import { configFileIn, configFiles } from "../config/locations.ts";
import { logOut } from "../oauth/login.ts";
import type { ServerPool } from "../pool.ts";
import type { Server } from "../server.ts";
import { describeInFull, headline, NO_SERVERS, reportOn, serverNamed } from "../status.ts";
import type { McpSession } from "./mcp-session.ts";

/** Gives what to tell the user. */
type Action = (server: Server, ctx: ExtensionContext, session: McpSession) => Promise<string | undefined>;

const MEANINGS: Record<string, string> = {
  show: "its tools and prompts",
  exposure: "how tools are offered",
  direct: "listed in every request",
  deferred: "found by searching",
  codemode: "as deferred; the default",
  hidden: "cannot be called",
};

const ACTIONS = new Map<string, Action>(
  Object.entries<Action>({
    show: async (server) => describeInFull(reportOn(server)),
    async reconnect(server) {
      await server.reconnect();
      return headline(reportOn(server));
    },
    async login(server, { ui, hasUI }) {
      if (!hasUI)
        throw new UserError(`Login needs a terminal. In a shell, run: atomic mcp login ${Bun.$.escape(server.name)}`);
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
      return headline(reportOn(server));
    },
    async logout(server) {
      if (!(await logOut(server))) return `You are not logged in to "${server.name}".`;
      await server.reconnect().catch(() => {});
      return `Logged out of "${server.name}".`;
    },
    enable: (server, _ctx, session) => save(server, { enabled: true }, session),
    disable: (server, _ctx, session) => save(server, { enabled: false }, session),
    async exposure(server, { ui }, session) {
      const title = `${server.name}\nHow should the model reach its tools?`;
      const exposure = await choose(ui, title, EXPOSURES, server.definition.config.exposure);
      return exposure && save(server, { exposure }, session);
    },
  }),
);

export async function runCommand(args: string, ctx: ExtensionContext, session: McpSession): Promise<void> {
  const [, verb, name] = /^(\S*)\s*(.*)$/s.exec(args.trim()) ?? [];
  const tell = (text: string | undefined): void => {
    if (text) ctx.ui.notify(text);
  };
  await session.configure();
  const { servers } = session.pool;
  if (servers.length === 0) return tell(NO_SERVERS);
  if (!verb && ctx.mode !== "tui") return tell(servers.map((server) => describeInFull(reportOn(server))).join("\n"));
  if (verb && !ACTIONS.has(verb)) throw new UserError(`Use /mcp, or /mcp ${[...ACTIONS.keys()].join("|")} <server>.`);
  const server = name ? serverNamed(name, servers) : await pickServer(servers, ctx);
  if (!server) return;
  const action = ACTIONS.get(verb || (await pickAction(server, ctx)));
  tell(await action?.(server, ctx, session));
}

export function complete(prefix: string, { servers }: ServerPool): AutocompleteItem[] {
  const verbs = [...ACTIONS.keys()];
  const lines = prefix.includes(" ") ? verbs.flatMap((verb) => servers.map(({ name }) => `${verb} ${name}`)) : verbs;
  return lines.filter((line) => line.startsWith(prefix)).map((line) => ({ value: line, label: line }));
}

async function pickServer(servers: readonly Server[], { ui }: ExtensionContext): Promise<Server | undefined> {
  const labels = servers.map((server) => headline(reportOn(server)));
  const choice = await ui.select("MCP servers", labels);
  return servers.find((_, index) => labels[index] === choice);
}

async function pickAction(server: Server, { ui }: ExtensionContext): Promise<string> {
  const { enabled, type } = server.definition.config;
  const logins = type === "stdio" ? [] : ["login", "logout"];
  const usual = ["show", "reconnect", ...logins, "exposure", "disable"];
  const verbs = new Set(server.state.status === "needs-login" ? ["login", ...usual] : usual);
  const title = headline(reportOn(server)).replace(`${server.name}: `, () => `${server.name}\n`);
  return (await choose(ui, title, enabled ? [...verbs] : ["enable"])) ?? "";
}

/** Offers each word with what it means. */
async function choose<Word extends string>(
  ui: ExtensionUI,
  title: string,
  words: readonly Word[],
  current?: Word,
): Promise<Word | undefined> {
  const labelOf = (word: Word): string => `${word.padEnd(9)}  ${MEANINGS[word] ?? ""}`.trimEnd();
  const choice = await ui.select(title, words.map(labelOf), { initial: current && labelOf(current) });
  return words.find((word) => labelOf(word) === choice);
}

/** Saves in the file that defines the server if that is ours to write, else as a patch in the next one that is. */
async function save({ name, definition }: Server, patch: ServerPatch, session: McpSession): Promise<string> {
  const { agentDir, projectDirs } = session.pi;
  const files = configFiles(session.pi);
  const ours = [agentDir, ...projectDirs.slice(0, 1)].map(configFileIn);
  const file =
    ours.find((candidate) => files.indexOf(candidate) >= files.indexOf(definition.source)) ?? definition.source;
  await editEntry(file, name, (entry) => ({ ...entry, ...patch }));
  await session.configure();
  return `Saved in ${file}.`;
}
