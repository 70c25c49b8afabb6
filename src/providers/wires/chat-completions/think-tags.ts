import type { MessageBuilder } from "../../request/message-builder.ts";

const TAGS = ["think", "thinking"];

/** A server with no reasoning parser leaves the model's thinking at the start of the text, in `<think>` tags. */
export class ThinkTagReader {
  private state: "start" | "thinking" | "gap" | "text" = "start";
  private closingTag = "";
  /** Text that may turn out to be part of a tag. */
  private held = "";

  constructor(private readonly builder: MessageBuilder) {}

  write(delta: string): void {
    this.held += delta;
    if (this.state === "start") this.readOpeningTag();
    if (this.state === "thinking") this.readThinking();
    if (this.state === "gap") {
      this.held = this.held.trimStart();
      if (this.held) this.state = "text";
    }
    if (this.state === "text") this.flush();
  }

  /** Writes what is held, or only its first `length` characters. */
  flush(length = this.held.length): void {
    if (length > 0) this.builder.write(this.state === "thinking" ? "thinking" : "text", this.held.slice(0, length));
    this.held = this.held.slice(length);
  }

  private readOpeningTag(): void {
    const start = this.held.trimStart();
    const tag = TAGS.find((name) => start.startsWith(`<${name}>`));
    if (tag) {
      this.state = "thinking";
      this.closingTag = `</${tag}>`;
      this.held = start.slice(`<${tag}>`.length);
    } else if (!TAGS.some((name) => `<${name}>`.startsWith(start))) this.state = "text";
  }

  private readThinking(): void {
    const end = this.held.indexOf(this.closingTag);
    if (end < 0) {
      const tail = this.held.slice(Math.max(0, this.held.lastIndexOf("<")));
      this.flush(this.held.length - (this.closingTag.startsWith(tail) ? tail.length : 0));
      return;
    }
    this.flush(end);
    this.held = this.held.slice(this.closingTag.length);
    this.state = "gap";
  }
}
