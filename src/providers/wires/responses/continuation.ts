// A socket's server remembers its last response, so a request that only adds to that one need send only what is new.

import type { ResponseInputItem, ResponseOutputItem } from "openai/resources/responses/responses";
import { tryOr } from "../../../platform/errors.ts";
import { textIn } from "./decode.ts";
import type { Body } from "./encode.ts";

export interface LastExchange {
  body: Body;
  responseId: string;
  output: ResponseOutputItem[];
}

/** The shortened body; undefined if the settings or anything that the server has seen has changed since. */
export function continuationOf(body: Body, last: LastExchange): Body | undefined {
  const sent = last.body.input.length;
  const seen = sent + last.output.length;
  const isExtension =
    body.input.length > seen &&
    Bun.deepEquals({ ...body, input: body.input.slice(0, sent) }, last.body) &&
    last.output.every((item, index) => isReplayOf(item, body.input[sent + index]));
  return isExtension ? { ...body, previous_response_id: last.responseId, input: body.input.slice(seen) } : undefined;
}

function isReplayOf(item: ResponseOutputItem, replayed: ResponseInputItem | undefined): boolean {
  if (replayed?.type !== item.type) return false;
  switch (replayed.type) {
    case "reasoning":
      return true;
    case "message": {
      const [part] = typeof replayed.content === "string" ? [{ text: replayed.content }] : replayed.content;
      return part !== undefined && "text" in part && part.text === textIn(item);
    }
    case "custom_tool_call":
      return replayed.input === textIn(item);
    case "function_call":
      return "call_id" in item && item.call_id === replayed.call_id && replayed.arguments === compactJson(textIn(item));
    default:
      return false;
  }
}

function compactJson(json: string): string | undefined {
  return tryOr(() => JSON.stringify(JSON.parse(json)));
}
