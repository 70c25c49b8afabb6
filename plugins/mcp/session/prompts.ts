// A server's prompts, as slash commands.

import type { Prompt } from "@modelcontextprotocol/client";
import { mcpNamespace, settleWithin } from "atomic-agent/internal";
import {
  type EventResult,
  type ExtensionAPI,
  type ExtensionContext,
  type InputContent,
  messageOf,
  textOf,
  UserError,
} from "atomic-agent/plugin";
import type { ServerPool } from "../pool.ts";
import { convertBlocks } from "./content.ts";
import { type Offer, Offers } from "./offers.ts";

const ARRIVAL_WAIT_MS = 30_000;
const WORD = /(?:([\w-]+)=)?(?:"([^"]*)"|'([^']*)'|(\S+))/g;

export function offerPrompts(pi: ExtensionAPI, pool: ServerPool): Offers<Prompt> {
  const offers = new Offers<Prompt>((command, offer) => {
    const { arguments: declared = [], description = "" } = offer.item;
    const hints = declared.map(({ name, required }) => (required ? `<${name}>` : `[${name}]`));
    pi.registerCommand(command, {
      description: [...hints, description].join(" ").trim(),
      async handler(args, ctx) {
        const content = await expand(offer, args, ctx);
        if (content) pi.sendUserMessage(content, { deliverAs: "followUp" });
      },
    });
  }, pi.unregisterCommand);

  // On a command line, a prompt is named before its server has connected and made it a command.
  pi.on("input", async ({ text, source }, ctx): Promise<EventResult<"input"> | undefined> => {
    const [, command, args = ""] = /^\/(mcp__\S*)(.*)/s.exec(text) ?? [];
    if (!command || source === "extension") return undefined;
    const connecting = pool.servers.flatMap((server) =>
      command.startsWith(mcpNamespace(server.name)) ? server.connect() : [],
    );
    await settleWithin(connecting, ARRIVAL_WAIT_MS);
    const offer = offers.byName.get(command)?.offer;
    if (!offer) return undefined;
    const content = await expand(offer, args, ctx).catch((error) => pi.warn(messageOf(error)));
    if (!content) return { action: "handled" };
    return { action: "transform", text: textOf(content), images: content.filter((block) => block.type === "image") };
  });
  return offers;
}

/** Values come as `name=value` or in order; the last argument takes all the words that are left. */
export function parsePromptArguments(text: string, names: readonly string[]): Record<string, string> {
  const named = new Map<string, string>();
  const words: string[] = [];
  for (const [whole, name, ...spellings] of text.matchAll(WORD)) {
    const value = spellings.join("");
    if (name !== undefined && names.includes(name)) named.set(name, value);
    else words.push(name === undefined ? value : whole);
  }
  const open = names.filter((name) => !named.has(name)).slice(0, words.length);
  const placed = open.map((name, index) => [
    name,
    index === open.length - 1 ? words.slice(index).join(" ") : words[index],
  ]);
  return Object.fromEntries([...named, ...placed]);
}

/** Undefined if the user declines to give an argument. */
async function expand(
  { server, item: prompt }: Offer<Prompt>,
  text: string,
  ctx: ExtensionContext,
): Promise<InputContent[] | undefined> {
  const declared = prompt.arguments ?? [];
  const names = declared.map(({ name }) => name);
  const values = parsePromptArguments(text, names);
  for (const { name, description } of declared.filter(({ name, required }) => required && !(name in values))) {
    if (!ctx.hasUI) throw new UserError(`The prompt ${prompt.name} needs ${name}. Add ${name}=<value>.`);
    const value = await ctx.ui.input(`${prompt.name}: ${name}`, description);
    if (value === undefined) return undefined;
    values[name] = value;
  }
  const { messages } = await server.request(
    (client, options) => client.getPrompt({ name: prompt.name, arguments: values }, options),
    new AbortController().signal,
  );
  const blocks = messages.map(({ content }) => content);
  return convertBlocks(blocks, server.name);
}
