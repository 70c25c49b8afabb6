// A gateway's routing settings, which also carry the user's privacy choices. They are sent, or the request is not.

import { UserError } from "../../platform/errors.ts";
import type { JsonObject } from "../../platform/json-file.ts";
import { ROUTING_FLAGS } from "../compat.ts";
import type { WireRequest } from "./wire.ts";

/** For the body of a Chat Completions, Messages or Responses request. `samplingParams` may set the same fields. */
export function routingFields({ compat, samplingParams }: WireRequest): JsonObject {
  const gateway = compat.vercelGatewayRouting;
  return {
    provider: samplingParams.provider ?? compat.openRouterRouting,
    providerOptions: samplingParams.providerOptions ?? (gateway && { gateway }),
  };
}

/** For a wire that has no place for them. */
export function refuseRouting({ model, compat }: WireRequest): void {
  const setting = ROUTING_FLAGS.find((name) => compat[name]);
  if (!setting) return;
  throw new UserError(
    `${setting} cannot be sent with the api "${model.api}", so nothing was sent to ${model.id}. In models.json, remove it or set "api" to "openai-completions".`,
  );
}
