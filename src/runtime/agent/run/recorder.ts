// Every message of a run passes through here: to the extensions, to the disk, and only then to those who listen.

import type { AssistantMessage } from "../../../providers/messages.ts";
import type { AgentMessage } from "../../session/messages.ts";
import type { SessionScope } from "../scope.ts";
import type { Recorded } from "./loop.ts";

export class Recorder {
  readonly #scope: SessionScope;
  #recent: AgentMessage[] = [];

  constructor(scope: SessionScope) {
    this.#scope = scope;
  }

  /** Records a message that is complete from the start. */
  async record<Message extends AgentMessage>(draft: Message): Promise<Recorded<Message>> {
    const message = this.#masked(draft);
    await this.#scope.host.emit({ type: "message_start", message });
    const recorded = await this.#store(message);
    this.#scope.announce({ type: "message_start", message: recorded.message });
    this.#scope.announce({ type: "message_end", message: recorded.message });
    return recorded;
  }

  async beginResponse(message: AssistantMessage): Promise<void> {
    await this.#scope.publish({ type: "message_start", message });
  }

  async finishResponse(message: AssistantMessage): Promise<Recorded<AssistantMessage>> {
    const recorded = await this.#store(message);
    this.#scope.announce({ type: "message_end", message: recorded.message });
    return recorded;
  }

  /** Stores a message at once, outside any turn, so that its sender finds it in the session. */
  note(draft: AgentMessage): void {
    const message = this.#masked(draft);
    this.#append(message);
    if (message.role !== "custom") return;
    this.#scope.announce({ type: "message_start", message });
    this.#scope.announce({ type: "message_end", message });
  }

  /** What has been recorded since the last call. */
  takeRecent(): AgentMessage[] {
    return this.#recent.splice(0);
  }

  async #store<Message extends AgentMessage>(proposed: Message): Promise<Recorded<Message>> {
    const replacement = await this.#scope.host.emit({ type: "message_end", message: proposed });
    // The host lets through only a replacement of the same role.
    const message = (replacement?.message as Message | undefined) ?? proposed;
    this.#recent.push(message);
    return { message, entryId: this.#append(message) };
  }

  /** Tool results and commands are masked before they are cut, and what the user typed is never masked. */
  #masked<Message extends AgentMessage>(message: Message): Message {
    return message.role === "custom" ? this.#scope.secrets.mask(message) : message;
  }

  #append(message: AgentMessage): string {
    const { log } = this.#scope;
    if (message.role !== "custom") return log.appendMessage(message);
    const { customType, content, display, details, excludeFromContext } = message;
    return log.appendCustomMessageEntry(customType, content, display, details, excludeFromContext);
  }
}
