// The changes that several APIs need in the shape of a conversation.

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

export type Entry =
  Pick<AssistantMessage, "role" | "content"> | ToolResultMessage | { role: "user"; content: InputContent[] };

interface Rules {
  /** Where a result may not hold images, they wait until the answer's last result has been given. */
  holdsImages(result: ToolResultMessage): boolean;
  /** The user may not speak straight after a result, so something is said for the model. */
  needsBridge?: boolean;
  /** The turn that holds results may hold nothing else. */
  resultsApart?: boolean;
  dropsThinking?: boolean;
}

type Turn<Block> = { role: "user" | "assistant"; content: Block[] };

export function arrange(messages: readonly Message[], { holdsImages, needsBridge, dropsThinking }: Rules): Entry[] {
  const entries: Entry[] = [];
  const images: InputContent[] = [];
  const say = (content: InputContent[]): void => {
    if (needsBridge && entries.at(-1)?.role === "toolResult") {
      entries.push({ role: "assistant", content: [textBlock("I have the results.")] });
    }
    entries.push({ role: "user", content });
  };
  messages.forEach((message, index) => {
    if (message.role === "user") say(blocksOf(message.content));
    else if (message.role === "assistant") {
      const content = dropsThinking ? message.content.filter(({ type }) => type !== "thinking") : message.content;
      entries.push({ role: "assistant", content });
    } else if (hasImage(message) && !holdsImages(message)) {
      entries.push({ ...message, content: [textBlock(textOf(message.content) || "(see the images that follow)")] });
      images.push(...imagesOf(message.content));
    } else entries.push(message);
    if (images.length > 0 && messages[index + 1]?.role !== "toolResult") {
      say([textBlock("The images from those results:"), ...images.splice(0)]);
    }
  });
  return entries;
}

/** For APIs in which the two sides alternate. Results are on the user's side. */
export function toTurns<Block>(
  messages: readonly Message[],
  rules: Rules,
  encode: (entry: Entry) => Block[],
): Turn<Block>[] {
  const turns: Turn<Block>[] = [];
  arrange(messages, rules).forEach((entry, index, entries) => {
    const role = entry.role === "assistant" ? "assistant" : "user";
    const last = turns.at(-1);
    const mayJoin = !rules.resultsApart || entries[index - 1]?.role === entry.role;
    if (last?.role === role && mayJoin) last.content.push(...encode(entry));
    else turns.push({ role, content: encode(entry) });
  });
  return turns;
}
