import * as z from "zod";
import { type Dialect, type Incoming, KEY, must, Pairing, pieces, Seen, sign, USAGE } from "./vendor.ts";

const id = z.string().regex(/^[\w-]{1,64}$/);
const inlineData = z.strictObject({
  mimeType: z.enum(["image/png", "image/jpeg", "image/webp", "image/heic", "image/heif"]),
  data: z.base64(),
});
const thoughtSignature = z.string().optional();
const part = z.union([
  z.strictObject({ text: z.string(), thought: z.literal(true).optional(), thoughtSignature }),
  z.strictObject({ inlineData }),
  z.strictObject({
    functionCall: z.strictObject({ id: id.optional(), name: id, args: z.object({}).loose() }),
    thoughtSignature,
  }),
  z.strictObject({
    functionResponse: z.strictObject({
      id: id.optional(),
      name: id,
      response: z.object({}).loose(),
      parts: z.array(z.strictObject({ inlineData })).optional(),
    }),
  }),
]);
const schema = z.strictObject({
  contents: z.array(z.strictObject({ role: z.enum(["user", "model"]), parts: z.array(part).min(1) })).min(1),
  systemInstruction: z.strictObject({ parts: z.array(z.strictObject({ text: z.string() })) }).optional(),
  tools: z
    .array(
      z.strictObject({
        functionDeclarations: z.array(
          z.strictObject({ name: id, description: z.string(), parametersJsonSchema: z.object({}) }),
        ),
      }),
    )
    .optional(),
  generationConfig: z.strictObject({
    maxOutputTokens: z.int().positive(),
    temperature: z.number().optional(),
    thinkingConfig: z
      .strictObject({
        includeThoughts: z.boolean().optional(),
        thinkingLevel: z.enum(["MINIMAL", "LOW", "MEDIUM", "HIGH"]),
      })
      .optional(),
  }),
});

function dialect(
  vendor: string,
  path: RegExp,
  isAuthorized = ({ headers }: Incoming) => headers.get("x-goog-api-key") === KEY,
): Dialect {
  const signature = sign(vendor, "thought");
  return {
    isAuthorized,

    read({ url, body }) {
      schema.parse(body);
      must(
        path.test(url.pathname) && url.pathname.endsWith(":streamGenerateContent") && url.search === "?alt=sse",
        `wrong path ${url}`,
      );
      must(body.contents[0].role === "user", "the conversation must start with the user");
      const seen = Object.assign(new Seen(), { system: body.systemInstruction?.parts[0].text ?? "" });
      const pairing = new Pairing();
      const identify = ({ id }) => {
        must(id, "a call and its response need the same id");
        return id;
      };
      for (const { parts } of body.contents) {
        const firstCall = parts.find(({ functionCall }) => functionCall);
        must(!firstCall || firstCall.thoughtSignature, "Function call is missing a thought_signature");
        for (const { text, thought, thoughtSignature, inlineData, functionResponse } of parts) {
          must(
            [undefined, signature, "skip_thought_signature_validator"].includes(thoughtSignature),
            "Corrupted thought signature",
          );
          must(text !== "" || thoughtSignature, "a part is empty");
          if (text) (thought ? seen.thinking : seen.texts).push(text);
          seen.images += inlineData ? 1 : (functionResponse?.parts?.length ?? 0);
          if (!functionResponse) continue;
          must(
            parts.every((other) => other.functionResponse),
            "a function response turn may hold nothing else",
          );
          pairing.result(identify(functionResponse));
          seen.results.push(functionResponse.response.output ?? functionResponse.response.error);
        }
        pairing.settled();
        for (const { functionCall } of parts.filter(({ functionCall }) => functionCall)) {
          pairing.call(identify(functionCall));
          seen.calls.push(JSON.stringify(functionCall.args));
        }
      }
      pairing.settled();
      return seen;
    },

    answer({ thinking, text, calls = [], ending }) {
      const chunk = (parts: object[], rest = {}) => ({ candidates: [{ content: { role: "model", parts }, ...rest }] });
      // Gemini sends a call whole or not at all, often without an id, and signs only the first.
      const whole = ending
        ? []
        : calls.map(({ name, json }, index) => ({
            functionCall: { name, args: JSON.parse(json) },
            ...(index === 0 && { thoughtSignature: signature }),
          }));
      const usageMetadata = {
        promptTokenCount: USAGE.input + USAGE.cacheRead,
        cachedContentTokenCount: USAGE.cacheRead,
        candidatesTokenCount: 15,
        thoughtsTokenCount: 5,
      };
      const finishReason = { length: "MAX_TOKENS", refusal: "SAFETY", stop: "STOP" }[ending ?? "stop"];
      return {
        content: [
          ...pieces(thinking).map((piece) => chunk([{ text: piece, thought: true }])),
          ...pieces(text).map((piece) => chunk([{ text: piece }])),
          ...(whole.length > 0 ? [chunk(whole)] : []),
        ],
        ending: [
          {
            ...chunk([{ text: "", ...(whole.length === 0 && { thoughtSignature: signature }) }], { finishReason }),
            usageMetadata,
          },
        ],
      };
    },

    ping: { usageMetadata: {} },
    overloaded: { error: { code: 503, message: "The model is overloaded.", status: "UNAVAILABLE" } },
    overflow: {
      error: {
        code: 400,
        message: "The input token count (210000) exceeds the maximum number of tokens allowed (100000).",
        status: "INVALID_ARGUMENT",
      },
    },
    rateLimit: {
      error: {
        code: 429,
        message: "You exceeded your current quota, please check your plan and billing details.",
        status: "RESOURCE_EXHAUSTED",
      },
    },
  };
}

export const gemini = dialect("gemini", /^\/models\//);
export const vertex = dialect("vertex", /^\/v1\/publishers\/google\/models\//);
export const vertexProject = dialect(
  "vertex",
  /^\/v1\/projects\/project-1\/locations\/europe-west4\/publishers\/google\/models\//,
  ({ headers }) => headers.get("authorization") === `Bearer ${KEY}` && !headers.has("x-goog-api-key"),
);
