// The actions of the `lsp` tool.

import { fileURLToPath } from "node:url";
import { abortable, plural } from "atomic-agent/internal";
import { type ExtensionToolContext, truncateHead, UserError } from "atomic-agent/plugin";
import type { Hover, Location } from "vscode-languageserver-protocol";
import type { Client } from "./client.ts";
import type { LanguageServer } from "./language-server.ts";
import type { Listing, Place } from "./listing.ts";
import { problemsOf } from "./problems.ts";
import { documentAt, readSource, readSources } from "./project.ts";
import { planRename } from "./rename.ts";
import type { LspInput } from "./settings.ts";
import { definitionsAt, locate, namesIn, placesOf } from "./symbols.ts";

const MAX_PLACES = 60;
const MAX_PROBLEMS = 20;
const MAX_OPENED_FILES = 200;

interface Call {
  server: LanguageServer;
  ctx: ExtensionToolContext;
  signal: AbortSignal;
  listing: Listing;
}

export async function runAction(
  { action, path, symbol = "", line, newName = "" }: LspInput,
  call: Call,
): Promise<void> {
  const { server, ctx, signal, listing } = call;
  const name = namesIn(symbol).at(-1) ?? "";
  if (readSource(path) === undefined)
    throw new UserError(`${listing.nameOf(path)} is missing, or no source file of up to 2 MB.`);
  if (action !== "diagnostics" && !name) throw new UserError(`${action} needs a symbol, such as total or Cart.total.`);
  if (action === "rename" && namesIn(newName)[0] !== newName)
    throw new UserError("rename needs a newName that is one identifier.");

  // A server knows only the projects, or even the files, that are open.
  const isWide = action === "references" || action === "rename";
  const mentions = isWide ? await server.files.mentioning([name], path) : [];
  const ask = <Result>(job: (client: Client) => Promise<Result>): Promise<Result> => {
    const asked = server.use(async (client) => {
      client.show(readSources([path, ...mentions.slice(0, MAX_OPENED_FILES)]));
      if (server.launch.config.knowsOnlyOpenFiles) await problemsOf(client);
      return job(client);
    });
    return abortable(asked, signal);
  };
  if (server.launch.config.knowsOnlyOpenFiles && mentions.length > MAX_OPENED_FILES)
    throw new UserError(
      `Over ${MAX_OPENED_FILES} files mention ${name}, which is too many for this server. Use search.`,
    );

  if (action === "diagnostics") {
    const problems = (await ask(problemsOf)).get(path);
    if (!problems) throw new UserError("The server said nothing of this file. Run the project's own check.");
    return problems.length > 0 ? listing.addProblems(problems, MAX_PROBLEMS) : listing.say("No errors.");
  }
  if (action === "rename") {
    const changes = await ask(async (client) => {
      const position = await locate(client, path, symbol, line);
      return planRename(client, { path, position, oldName: name, newName }, ctx.cwd);
    });
    await ctx.changeFiles(changes);
    listing.say(`Renamed in ${listing.names(changes.map((change) => change.path))}.`);
    const left = mentions.flatMap((file) =>
      placesOf(name, readSource(file) ?? "").map((at) => ({ path: file, line: at.line + 1 })),
    );
    if (left.length > 0) listing.say(`${name} was left in comments, strings, aliases or other symbols:`);
    return listing.addPlaces(left, 5);
  }
  const answer = await ask(async (client): Promise<string | Location[]> => {
    const position = await locate(client, path, symbol, line);
    const params = { textDocument: documentAt(path), position };
    if (action === "definition") return definitionsAt(client, path, position);
    if (action === "hover") return textOfHover(await client.request("textDocument/hover", params));
    const context = { includeDeclaration: true };
    return (await client.request<Location[] | null>("textDocument/references", { ...params, context })) ?? [];
  });
  if (answer.length === 0) return listing.say(`The server has no ${action} for ${symbol}.`);
  if (typeof answer === "string")
    return listing.say(truncateHead(ctx.maskSecrets(answer), { maxLines: 40, maxBytes: 4000 }).content);
  if (action === "references") listing.say(`${plural(answer.length, "reference")}:`);
  const places = answer.map(placeOf).sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
  return listing.addPlaces(places, MAX_PLACES);
}

/** A server's built-in declarations have no file. */
function placeOf({ uri, range }: Location): Place {
  return { path: uri.startsWith("file:") ? fileURLToPath(uri) : uri, line: range.start.line + 1 };
}

function textOfHover(hover: Hover | null): string {
  const parts = [hover?.contents ?? []].flat();
  return parts
    .map((part) => (typeof part === "string" ? part : part.value))
    .join("\n")
    .trim();
}
