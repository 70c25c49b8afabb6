// Offers every model of an OpenAI-compatible gateway, asking it for the list at start-up:
// GATEWAY_URL=https://gateway.example/v1 GATEWAY_API_KEY=... atomic --model gateway/<id>

import { type ExtensionAPI, messageOf } from "atomic-agent/plugin";
import * as z from "zod";

const LIST_TIMEOUT_MS = 5_000;
const listing = z.object({ data: z.array(z.object({ id: z.string(), context_length: z.number().optional() })) });

export default async function gateway(pi: ExtensionAPI): Promise<void> {
  const { GATEWAY_URL: baseUrl, GATEWAY_API_KEY: key } = process.env;
  if (!baseUrl) return;
  try {
    const response = await fetch(`${baseUrl}/models`, {
      headers: { authorization: `Bearer ${key}` },
      signal: AbortSignal.timeout(LIST_TIMEOUT_MS),
    });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    const models = listing
      .parse(await response.json())
      .data.map(({ id, context_length }) => ({ id, contextWindow: context_length }));
    pi.registerProvider("gateway", { baseUrl, api: "openai-completions", apiKey: "$GATEWAY_API_KEY", models });
  } catch (error) {
    pi.warn(`The gateway's models are not available: ${messageOf(error)}`);
  }
}
