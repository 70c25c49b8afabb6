import { type MessageRenderer, sanitize, sanitizeLine, wrap } from "atomic-agent/plugin";

export const MESSAGE_TYPE = "intercom_message";
const COLLAPSED_ROWS = 12;

export interface MessageDetails {
  id: string;
  from: string;
  text: string;
  expectsAnswer: boolean;
}

/** A peer's message in the transcript, behind a bar that sets it apart from the user's. */
export const renderMessage: MessageRenderer<MessageDetails> = ({ details }, { expanded }, theme) => {
  if (typeof details?.from !== "string" || typeof details.text !== "string") return undefined;
  const title = `${details.expectsAnswer ? "Question" : "Message"} from peer ${sanitizeLine(details.from)}`;
  return {
    render(width) {
      const body = wrap(sanitize(details.text), width - 2);
      const hidden = expanded ? [] : body.splice(COLLAPSED_ROWS);
      const more = hidden.length > 0 ? [theme.fg("muted", `… ${hidden.length} more`)] : [];
      const rows = [...wrap(theme.fg("accent", theme.bold(title)), width - 2), ...body, ...more];
      return rows.map((row) => `${theme.fg("accent", "┃")} ${row}`);
    },
  };
};
