// Lets the model write a script that calls tools, so that only what the script keeps enters its context.

import { type ExtensionAPI, sanitize, wrap } from "atomic-agent/plugin";
import * as z from "zod";

const COLLAPSED_ROWS = 8;

const DESCRIPTION = `Run JavaScript that calls tools; you get only what it returns or prints. Use it to chain, parallelise or filter calls.
\`code\` is the body of an async function, with no files, network or timers of its own.
- await tools.<name>(args) gives the tool's text, and throws on failure. bash gives {output, exit_code}; an MCP tool gives {content, structuredContent?, isError?}.
- ALL_TOOLS; await searchTools(query), describeTool(name), describeNamespace(name).
- text(value), console.log(...), image(block), exit(); store(key, value) and load(key) keep JSON between scripts.
An optional first line: // @options: {"max_output_tokens":10000,"timeout_ms":60000}`;

export default function codemode(pi: ExtensionAPI): void {
  const settings = pi.registerSettings("codemode", z.object({ mode: z.enum(["on", "only"]).default("on") }));
  const isOnlyWay = settings().mode === "only";
  pi.registerTool({
    name: "codemode",
    kind: "control",
    label: "Script",
    description: isOnlyWay
      ? `${DESCRIPTION}\nFiles and the shell are reached only this way: see ALL_TOOLS.`
      : DESCRIPTION,
    parameters: z.object({ code: z.string() }),
    exposure: "model-only",
    defaultActive: false,
    hidesCallableTools: isOnlyWay,
    async execute(_id, { code }, signal, _onUpdate, ctx) {
      return (await import("./execute.ts")).execute(code, pi, ctx, signal);
    },
    renderCall: ({ code = "" }, theme, { expanded }) => ({
      render(width) {
        const rows = wrap(sanitize(code), width);
        const hidden = expanded ? [] : rows.splice(COLLAPSED_ROWS);
        const more = hidden.length > 0 ? [theme.fg("muted", `… ${hidden.length} more`)] : [];
        return [theme.fg("toolTitle", theme.bold("codemode")), ...rows, ...more];
      },
    }),
  });
}
