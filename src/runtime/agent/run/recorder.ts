// Every message of a run passes through here: to the extensions, to the disk, and only then to the subscribers.

import type { AssistantMessage } from "../../../providers/messages.ts";
import type { AssistantMessageEvent, Completion } from "../../../providers/stream.ts";
import type { AgentMessage } from "../../session/messages.ts";
import type { SessionScope } from "../scope.ts";
import type { Recorded } from "./loop.ts";

export class Recorder {
  /** What has been recorded since the last `agent_end`. */
  readonly recent: AgentMessage[] = [];
  /** Messages that ask for no answer. They wait for `storeNotes`, since nothing may come between a call and its result. */
  readonly notes: AgentMessage[] = [];

  constructor(private readonly scope: SessionScope) {}

  /** Passes an answer on as it arrives, and gives the whole of it, which is then for `record`. */
  async relay(events: AsyncIterable<AssistantMessageEvent>): Promise<Completion> {
    // A stream starts before its request is sent, but an answer has not begun until something has come back.
    let unannounced: AssistantMessage | undefined;
    for await (const event of events) {
      if (unannounced) await this.scope.publish({ type: "message_start", message: unannounced });
      unannounced = event.type === "start" ? structuredClone(event.partial) : undefined;
      if (event.type === "start") continue;
      if (event.type === "done") return { message: event.message };
      if (event.type === "error") return { message: event.error, failure: event.failure };

      await this.scope.publish({ type: "message_update", message: event.partial, assistantMessageEvent: event });
      const behind = this.scope.pace?.();
      if (behind) await behind;
    }
    throw new Error("A model stream ended without a result.");
  }

  async record<Message extends AgentMessage>(draft: Message, { relayed = false } = {}): Promise<Recorded<Message>> {
    const { scope } = this;
    const proposed = this.masked(draft);
    if (!relayed) await scope.host.emit({ type: "message_start", message: proposed });
    const replacement = await scope.host.emit({ type: "message_end", message: proposed });
    // The host lets through only a replacement of the same role.
    const message = (replacement?.message as Message | undefined) ?? proposed;
    this.recent.push(message);
    const entryId = this.append(message);
    if (!relayed) scope.announce({ type: "message_start", message });
    scope.announce({ type: "message_end", message });
    return { message, entryId };
  }

  storeNotes(): void {
    for (const message of this.notes.splice(0).map((note) => this.masked(note))) {
      this.append(message);
      if (message.role !== "custom") continue;
      this.scope.announce({ type: "message_start", message });
      this.scope.announce({ type: "message_end", message });
    }
  }

  /** Tool results and commands are masked before they are cut, and what the user typed is never masked. */
  private masked<Message extends AgentMessage>(message: Message): Message {
    return message.role === "custom" ? this.scope.secrets.mask(message) : message;
  }

  private append(message: AgentMessage): string {
    const { log } = this.scope;
    if (message.role !== "custom") return log.appendMessage(message);
    const { customType, content, display, details, excludeFromContext } = message;
    return log.appendCustomMessageEntry(customType, content, display, details, excludeFromContext);
  }
}
