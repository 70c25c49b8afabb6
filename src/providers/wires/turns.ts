// The changes that several APIs need in the order of a conversation.

import {
  type AssistantMessage,
  blocksOf,
  hasImage,
  type InputContent,
  imagesOf,
  type Message,
  type ToolResultMessage,
  textBlock,
  textOf,
} from "../messages.ts";

type Answer = Pick<AssistantMessage, "role" | "content">;
export type Entry = Answer | ToolResultMessage | { role: "user"; content: InputContent[] };

const BRIDGE: Answer = { role: "assistant", content: [textBlock("I have the results.")] };

/**
 * Images that a result may not hold wait until the answer's last result has been given. With `needsBridge`, something
 * is said for the model wherever the user would speak straight after a result.
 */
export function arrange(
  messages: readonly Message[],
  holdsImages: (result: ToolResultMessage) => boolean,
  needsBridge = false,
): Entry[] {
  const entries: Entry[] = [];
  const images: InputContent[] = [];
  const say = (content: InputContent[]): void => {
    if (needsBridge && entries.at(-1)?.role === "toolResult") entries.push(BRIDGE);
    entries.push({ role: "user", content });
  };
  messages.forEach((message, index) => {
    if (message.role === "user") say(blocksOf(message.content));
    else if (message.role === "assistant" || holdsImages(message) || !hasImage(message)) entries.push(message);
    else {
      entries.push({ ...message, content: [textBlock(textOf(message.content) || "(see the images that follow)")] });
      images.push(...imagesOf(message.content));
    }
    if (images.length > 0 && messages[index + 1]?.role !== "toolResult") {
      say([textBlock("The images from those results:"), ...images.splice(0)]);
    }
  });
  return entries;
}

/** For APIs in which the two sides alternate. Results are on the user's side, and may need a turn to themselves. */
export function toTurns<Block>(
  entries: Entry[],
  encode: (entry: Entry) => Block[],
  { resultsApart = false } = {},
): { role: "user" | "assistant"; content: Block[] }[] {
  const turns: ReturnType<typeof toTurns<Block>> = [];
  entries.forEach((entry, index) => {
    const role = entry.role === "assistant" ? "assistant" : "user";
    const last = turns.at(-1);
    if (last?.role === role && (!resultsApart || entries[index - 1]?.role === entry.role))
      last.content.push(...encode(entry));
    else turns.push({ role, content: encode(entry) });
  });
  return turns;
}
