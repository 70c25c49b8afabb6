// With `bashInterceptor.enabled`, steers the model from shell idioms to the tools that track what it has seen.
// This is guidance, not a sandbox.

import { UserError } from "../../platform/errors.ts";

const RULES: [idiom: RegExp, tool: string][] = [
  [/^(echo|printf|cat)\b[^|]*(?<![\d&>])>>?\s*(?![&>\s]|\/dev\/)/, "write"],
  [/^(sed|perl)\b[^|]*\s(-[a-zA-Z]*i|--in-place)/, "edit"],
  [/^(cat|head|tail|less|more)\s+[^|<>]+$/, "read"],
  [/^(grep|egrep|rg|ag|ack)\s[^|]+$/, "search"],
  [/^(find|fd)\s(?!.*\s-(exec|delete|x)\b)[^|]+$/, "find"],
];

export function assertNotIntercepted(command: string, isToolActive: (name: string) => boolean): void {
  const unquoted = command.replace(/'[^']*'|"(?:\\.|[^"\\])*"/g, "''");
  const steps = unquoted.split(/&&|\|\||[;\n]/).map((step) => step.trim());
  const tool = RULES.find(([idiom, name]) => isToolActive(name) && steps.some((step) => idiom.test(step)))?.[1];
  if (tool) {
    throw new UserError(
      `The command was not run: the bashInterceptor setting asks you to use the ${tool} tool for this.`,
    );
  }
}
