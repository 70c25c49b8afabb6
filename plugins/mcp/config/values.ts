// Turns the references in an entry into values, when its server is about to be used.

import { homedir } from "node:os";
import { type Environment, expandHome, isSecretName } from "atomic-agent/internal";
import { resolveConfigValue, UserError } from "atomic-agent/plugin";

/** `${NAME}`, `${NAME:-default}`, and as other agents write it, `${env:NAME}`, `{env:NAME}` and `$env:NAME`. */
const REFERENCE = /\$\$|\$\{(?:env:)?([A-Za-z_]\w*)(?::-([^}]*))?\}|\{env:(\w+)\}|\$env:(\w+)/g;

export class ValueResolver {
  private readonly env: Environment;

  constructor(
    cwd: string,
    private readonly onSecret: (secret: string) => void,
  ) {
    this.env = { workspaceFolder: cwd, userHome: homedir(), ...process.env };
  }

  /** A header, an environment variable or a credential, which may also be `$NAME` or a `!command`. */
  async value(written: string, name: string): Promise<string> {
    const standard = substitute(written, name, (variable, fallback) =>
      this.env[variable] || fallback === undefined ? `\${${variable}}` : fallback.replace(/[$!]/g, "$$$&"),
    );
    const value = await resolveConfigValue(written.startsWith("!") ? written : standard, name, this.env);
    if (namesSecret(name) && !/^[/~.]/.test(value)) this.onSecret(value.replace(/^(Bearer|Basic|token) +/i, ""));
    return value;
  }

  async values(written: Record<string, string>): Promise<Record<string, string>> {
    const pairs = Object.entries(written).map(async ([name, value]) => [name, await this.value(value, name)]);
    return Object.fromEntries(await Promise.all(pairs));
  }

  url(written: string): URL {
    const expanded = substitute(written, "url", (variable, fallback) => {
      const value = this.env[variable] || fallback;
      if (value === undefined) throw new UserError(`url needs the environment variable ${variable}. Set it.`);
      if (namesSecret(variable)) this.onSecret(value);
      return value;
    });
    const url = URL.parse(expanded);
    if (url?.protocol === "http:" || url?.protocol === "https:") return url;
    throw new UserError(`url must begin with http:// or https://, and is ${written}.`);
  }

  /** A command, an argument or a directory. A variable that is not set stays as written: it may be a shell's. */
  word(written: string, serverEnv: Environment): string {
    const env = { ...this.env, ...serverEnv };
    return expandHome(substitute(written, "args", (variable, fallback) => env[variable] || fallback));
  }
}

/** `key` says where the text is in the entry. */
function substitute(
  text: string,
  key: string,
  lookUp: (variable: string, fallback?: string) => string | undefined,
): string {
  const input = /\$\{input:[^}]*\}/.exec(text)?.[0];
  if (input) throw new UserError(`${key} uses ${input}, a VS Code input prompt. Use an environment variable there.`);
  return text.replace(REFERENCE, (whole, braced?: string, fallback?: string, plain?: string, prefixed?: string) => {
    const variable = braced ?? plain ?? prefixed;
    return (variable && lookUp(variable, fallback)) ?? whole;
  });
}

function namesSecret(name: string): boolean {
  return /key|token|secret|password|authorization|cookie/i.test(name) || isSecretName(name);
}
