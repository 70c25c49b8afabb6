// A server's prompts, as slash commands.

import type { Prompt } from "@modelcontextprotocol/client";
import {
  type EventResult,
  type ExtensionAPI,
  type ExtensionContext,
  type InputContent,
  messageOf,
  settleWithin,
  textOf,
  UserError,
} from "atomic-agent/plugin";
import { byOfferedName, NAME_PREFIX, namespaceOf } from "../names.ts";
import type { ServerPool } from "../pool.ts";
import type { Server } from "../server.ts";
import { convertBlocks } from "./content.ts";

const ARRIVAL_WAIT_MS = 30_000;
const WORD = /(?:([\w-]+)=)?(?:"([^"]*)"|'([^']*)'|(\S+))/g;

interface Offer {
  server: string;
  name: string;
  owner: Server;
  prompt: Prompt;
}

export class PromptCommands {
  #offered = new Map<string, Offer>();

  constructor(
    private readonly pi: ExtensionAPI,
    private readonly pool: ServerPool,
  ) {
    pi.on("input", ({ text, source }, ctx) =>
      source !== "extension" && text.startsWith(`/${NAME_PREFIX}`) ? this.#expandEarly(text, ctx) : undefined,
    );
  }

  update(): void {
    const offers = this.pool.servers.flatMap((owner) =>
      (owner.catalog?.prompts ?? []).map((prompt): Offer => ({ server: owner.name, name: prompt.name, owner, prompt })),
    );
    const before = this.#offered;
    this.#offered = byOfferedName(offers);
    for (const name of before.keys()) if (!this.#offered.has(name)) this.pi.unregisterCommand(name);
    for (const [name, offer] of this.#offered) {
      if (before.get(name)?.prompt === offer.prompt) continue;
      const hints = (offer.prompt.arguments ?? []).map(({ name, required }) => (required ? `<${name}>` : `[${name}]`));
      this.pi.registerCommand(name, {
        description: [...hints, offer.prompt.description ?? ""].join(" ").trim(),
        handler: async (args, ctx) => {
          const content = await expand(offer, args, ctx);
          if (content) this.pi.sendUserMessage(content, { deliverAs: "followUp" });
        },
      });
    }
  }

  /** On a command line, a prompt is named before its server has connected and made it a command. */
  async #expandEarly(text: string, ctx: ExtensionContext): Promise<EventResult<"input">> {
    const [command = ""] = text.slice(1).split(/\s/, 1);
    const named = this.pool.servers.filter(({ name }) => command.startsWith(namespaceOf(name)));
    await settleWithin(
      named.map((server) => server.connect()),
      ARRIVAL_WAIT_MS,
    );
    const offer = this.#offered.get(command);
    if (!offer) return { action: "continue" };
    const content = await expand(offer, text.slice(command.length + 1), ctx).catch((error) =>
      this.pi.warn(messageOf(error)),
    );
    if (!content) return { action: "handled" };
    return { action: "transform", text: textOf(content), images: content.filter((block) => block.type === "image") };
  }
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
  { owner, prompt }: Offer,
  text: string,
  ctx: ExtensionContext,
): Promise<InputContent[] | undefined> {
  const declared = prompt.arguments ?? [];
  const values = parsePromptArguments(
    text,
    declared.map(({ name }) => name),
  );
  for (const { name, description } of declared.filter(({ name, required }) => required && !(name in values))) {
    if (!ctx.hasUI) throw new UserError(`The prompt ${prompt.name} needs ${name}. Add ${name}=<value>.`);
    const value = await ctx.ui.input(`${prompt.name}: ${name}`, description);
    if (value === undefined) return undefined;
    values[name] = value;
  }
  const { messages } = await owner.request(
    (client, options) => client.getPrompt({ name: prompt.name, arguments: values }, options),
    new AbortController().signal,
  );
  return convertBlocks(
    messages.map(({ content }) => content),
    owner.name,
  );
}
