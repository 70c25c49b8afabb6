// The servers and formatters that are known, and the setting that adds to them.

import * as z from "zod";

const words = z.array(z.string().min(1));
const json = z.record(z.string(), z.unknown());
const command = words.min(1);

const serverSchema = z.strictObject({
  /** The first that is installed is used. */
  commands: z.array(command),
  /** The protocol's language id for each file extension. */
  languages: z.record(z.string().regex(/^\.\w+$/, 'expected an extension, such as ".py"'), z.string()),
  /** The files that configure a project. The outermost marks its root, and a change to one restarts the server. */
  configFiles: words.optional(),
  /** Without one of them the server guesses, so its errors are not volunteered. */
  needsConfig: z.boolean().optional(),
  /** It has no index, so each file that mentions a symbol is opened before its uses are asked for. */
  knowsOnlyOpenFiles: z.boolean().optional(),
  initializationOptions: json.optional(),
  settings: json.optional(),
  enabled: z.boolean().optional(),
});

const formatterSchema = z.strictObject({
  /** From stdin to stdout. `$FILE` is the file's path. */
  command,
  extensions: words,
  /** The project uses this formatter if it has one of these. */
  configFiles: words.optional(),
});

export const settingsSchema = z.object({
  enabled: z.boolean().default(true),
  diagnostics: z.boolean().default(true),
  waitMs: z.number().min(0).default(2000),
  servers: z.record(z.string(), z.union([z.boolean(), serverSchema.partial()])).default({}),
  format: z.union([z.boolean(), z.array(formatterSchema)]).default(false),
});

export const parameters = z.object({
  action: z.enum(["definition", "references", "hover", "rename", "diagnostics"]),
  path: z.string().min(1),
  symbol: z.string().optional(),
  line: z.int().min(0).optional(),
  newName: z.string().optional(),
});

export type LspInput = z.infer<typeof parameters>;
export type Settings = z.infer<typeof settingsSchema>;
export type ServerConfig = z.infer<typeof serverSchema> & { name: string };
export type Formatter = z.infer<typeof formatterSchema>;

const language = (id: string, extensions: string): Record<string, string> =>
  Object.fromEntries(extensions.split(" ").map((extension) => [extension, id]));

const SCRIPTS = {
  ...language("typescript", ".ts .mts .cts"),
  ...language("javascript", ".js .mjs .cjs"),
  ".tsx": "typescriptreact",
  ".jsx": "javascriptreact",
};
const C_FAMILY = { ".c": "c", ...language("cpp", ".h .cc .cpp .cxx .hh .hpp") };
/** In a project that does not use pyright, these mostly flag working code. Its own configuration overrules this. */
const UNSURE_PYTHON_RULES = `MissingImports ArgumentType AssignmentType ReturnType OperatorIssue IndexIssue
  OptionalMemberAccess OptionalSubscript OptionalIterable OptionalCall OptionalOperand PossiblyUnbound`.split(/\s+/);
const diagnosticSeverityOverrides = Object.fromEntries(UNSURE_PYTHON_RULES.map((rule) => [`report${rule}`, "warning"]));

const SERVERS: Record<string, Omit<ServerConfig, "name">> = {
  typescript: {
    commands: [
      ["tsc", "--lsp", "--stdio"],
      ["tsgo", "--lsp", "--stdio"],
      ["typescript-language-server", "--stdio"],
    ],
    languages: SCRIPTS,
    configFiles: ["tsconfig.json", "jsconfig.json", "package.json"],
    initializationOptions: { disableAutomaticTypingAcquisition: true, tsserver: { useSyntaxServer: "never" } },
    // Otherwise it downloads types, and indexes every dependency for completions.
    settings: { typescript: { disableAutomaticTypeAcquisition: true, suggest: { autoImports: false } } },
  },
  pyright: {
    commands: [
      ["pyright-langserver", "--stdio"],
      ["basedpyright-langserver", "--stdio"],
    ],
    languages: language("python", ".py .pyi"),
    configFiles: ["pyrightconfig.json", "pyproject.toml", "setup.py", "requirements.txt"],
    settings: {
      python: { analysis: { autoSearchPaths: true, diagnosticSeverityOverrides } },
      basedpyright: { analysis: { typeCheckingMode: "standard", diagnosticSeverityOverrides } },
    },
  },
  gopls: {
    commands: [["gopls"]],
    languages: { ".go": "go" },
    configFiles: ["go.work", "go.mod"],
    needsConfig: true,
    initializationOptions: { pullDiagnostics: true, env: { GOPROXY: "off", GOTOOLCHAIN: "local" } },
  },
  clangd: {
    // Its background index would be written into the project.
    commands: [["clangd", "--background-index=false", "--use-dirty-headers", "--clang-tidy=false", "--log=error"]],
    languages: C_FAMILY,
    configFiles: ["compile_commands.json", "build/compile_commands.json", "compile_flags.txt", ".clangd"],
    knowsOnlyOpenFiles: true,
    needsConfig: true,
  },
  // It runs the project's build scripts, and holds the lock of its target folder.
  "rust-analyzer": {
    commands: [["rust-analyzer"]],
    languages: { ".rs": "rust" },
    configFiles: ["Cargo.toml"],
    enabled: false,
  },
};

const WEB_FILES = [...Object.keys(SCRIPTS), ".json", ".css"];
const PRETTIER_FILES = [".prettierrc", ".prettierrc.json", "prettier.config.js", "prettier.config.mjs"];
const formatter = (line: string, extensions: string[], configFiles: string[]): Formatter => ({
  command: line.split(" "),
  extensions,
  configFiles,
});

export const FORMATTERS = [
  formatter("biome format --stdin-file-path $FILE", WEB_FILES, ["biome.json", "biome.jsonc"]),
  formatter("prettier --stdin-filepath $FILE", WEB_FILES, PRETTIER_FILES),
  formatter("ruff format --force-exclude --stdin-filename $FILE", [".py"], ["ruff.toml", "pyproject.toml"]),
  formatter("gofmt", [".go"], ["go.mod"]),
  formatter("clang-format --assume-filename $FILE", Object.keys(C_FAMILY), [".clang-format"]),
];

/** The user's own servers come first, and so win an extension. */
export function serverConfigs({ servers }: Settings): ServerConfig[] {
  return Object.keys({ ...servers, ...SERVERS }).map((name) => {
    const given = servers[name];
    const changes = typeof given === "boolean" ? { enabled: given } : given && { enabled: true, ...given };
    return { name, commands: [], languages: {}, enabled: true, ...SERVERS[name], ...changes };
  });
}
