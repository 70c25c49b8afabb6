import { describeIssues } from "atomic-agent/internal";
import { resolveConfigValue, UserError } from "atomic-agent/plugin";
import * as z from "zod";
import { KEY_VARIABLES, PROVIDERS, type ProviderName, readConfigFile } from "./config-file.ts";
import type { Invocation } from "./parameters.ts";

const address = (byDefault: string): z.ZodType<string> =>
  z
    .url({ protocol: /^https?$/ })
    .default(byDefault)
    .transform((url) => url.replace(/\/$/, ""));
const key = z.string().optional();

const configSchema = z.object({
  provider: z
    .string()
    .toLowerCase()
    .pipe(z.enum(["auto", ...PROVIDERS]))
    .default("auto"),
  exaApiKey: key,
  perplexityApiKey: key,
  geminiApiKey: key,
  geminiModel: z.string().default("gemini-flash-latest"),
  exaUrl: address("https://api.exa.ai"),
  exaMcpUrl: address("https://mcp.exa.ai/mcp"),
  perplexityUrl: address("https://api.perplexity.ai"),
  geminiUrl: address("https://generativelanguage.googleapis.com"),
  githubUrl: address("https://github.com"),
  githubApiUrl: address("https://api.github.com"),
});

export interface WebConfig extends z.infer<typeof configSchema> {
  /** Where it was read from, or where it would be. */
  file: string;
  keyFor(provider: ProviderName): Promise<string | undefined>;
}

/** Read for each call, so that a key that the user has just added works at once. */
export function loadConfig({ pi, warned }: Invocation): WebConfig {
  const { file, contents } = readConfigFile(pi.agentDir);
  const { data, error } = configSchema.safeParse(contents);
  if (error) throw new UserError(`${file}: ${describeIssues(error)}. Correct or remove that value.`);
  const ignored = Object.keys(contents).filter((name) => !(name in configSchema.shape) && !warned.has(name));
  if (ignored.length > 0) pi.warn(`${file}: ignoring ${ignored.join(", ")}.`);
  for (const name of ignored) warned.add(name);
  const keyFor = async (provider: ProviderName): Promise<string | undefined> => {
    const name = `${provider}ApiKey` as const;
    const found =
      process.env[KEY_VARIABLES[provider]] ||
      (data[name] && (await resolveConfigValue(data[name], `${name} in ${file}`)));
    if (found) pi.registerSecret(found);
    return found || undefined;
  };
  return { ...data, file, keyFor };
}
