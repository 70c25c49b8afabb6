import { describeIssues } from "atomic-agent/internal";
import { resolveConfigValue, UserError } from "atomic-agent/plugin";
import * as z from "zod";
import { KEY_VARIABLES, PROVIDERS, type ProviderName, readConfigFile } from "./config-file.ts";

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
  /** Keys of the file that have no effect here. */
  ignored: string[];
  keyFor(provider: ProviderName): Promise<string | undefined>;
}

export function loadConfig(agentDir: string, registerSecret: (secret: string) => void): WebConfig {
  const { file, contents } = readConfigFile(agentDir);
  const { data, error } = configSchema.safeParse(contents);
  if (error) throw new UserError(`${file}: ${describeIssues(error)}. Correct or remove that value.`);
  return {
    ...data,
    file,
    ignored: Object.keys(contents).filter((name) => !(name in configSchema.shape)),
    async keyFor(provider) {
      const written = data[`${provider}ApiKey`];
      const found =
        process.env[KEY_VARIABLES[provider]] ||
        (written && (await resolveConfigValue(written, `${provider}ApiKey in ${file}`)));
      if (found) registerSecret(found);
      return found || undefined;
    },
  };
}
