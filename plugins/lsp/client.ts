// One server process, and the protocol that it speaks.

import { spawn } from "node:child_process";
import { basename, extname } from "node:path";
import { fileURLToPath } from "node:url";
import * as internal from "atomic-agent/internal";
import * as lsp from "vscode-languageserver-protocol/node";
import { documentAt } from "./project.ts";
import type { ServerConfig } from "./settings.ts";

const ANSWER_TIMEOUT_MS = 60_000;
/** More than this in five seconds is a flood. Until it has answered once, a server is allowed a thirtieth. */
const FLOOD_BYTES = 30 * 1024 ** 2;
const CAPABILITIES: lsp.ClientCapabilities = {
  workspace: { configuration: true, didChangeWatchedFiles: { dynamicRegistration: true } },
  textDocument: {
    diagnostic: { dynamicRegistration: true },
    publishDiagnostics: { versionSupport: true },
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
    hover: { contentFormat: ["plaintext"] },
  },
};

export interface Launch {
  config: ServerConfig;
  root: string;
  command: string[];
  PATH: string;
}

interface OpenDocument {
  text: string;
  version: number;
  /** What the server last sent unasked since then. */
  published?: lsp.PublishDiagnosticsParams;
}

export class Client {
  readonly documents = new Map<string, OpenDocument>();
  capabilities: lsp.ServerCapabilities | undefined;
  /** Why it has ended, if it has. */
  failure: string | undefined;
  /** When the server last published diagnostics. */
  publishedAt = 0;
  /** Counts every change that the server was told of. */
  private version = 0;
  private publishesVersions = false;
  /** The version at which every open document was last due to be checked. */
  private checkedVersion = 0;
  private readonly connection: lsp.ProtocolConnection;
  private readonly kill: () => void;

  constructor(private readonly launch: Launch) {
    const {
      command: [program = "", ...args],
      root,
      PATH,
    } = launch;
    const env = internal.childEnvironment({ ...internal.withheldVariables(launch.command), PATH });
    const child = spawn(program, args, { ...internal.OWN_PROCESS_GROUP, cwd: root, env });
    const untrack = child.pid ? internal.trackProcessTree(child.pid) : undefined;
    this.kill = () => {
      child.stdout.destroy();
      if (child.pid) internal.killProcessTree(child.pid);
      untrack?.();
    };
    let lastWords = "";
    let recent = { bytes: 0, since: 0 };
    child.on("error", ({ message }) => this.end(message));
    child.on("close", (code, signal) => this.end(`it ended with ${signal ?? `code ${code}`}. ${lastWords}`.trim()));
    child.stderr.on("data", (chunk: Buffer) => {
      lastWords = chunk.toString().trim().split("\n").at(-1) ?? "";
    });
    for (const output of [child.stdout, child.stderr]) {
      output.on("data", ({ length }: Buffer) => {
        if (Date.now() - recent.since > 5000) recent = { bytes: 0, since: Date.now() };
        recent.bytes += this.capabilities ? length : length * 30;
        if (recent.bytes > FLOOD_BYTES) this.end("it wrote without end");
      });
    }
    // A failed write is reported by the process's end.
    child.stdin.on("error", () => {});
    const writer = new lsp.StreamMessageWriter(child.stdin);
    const write = writer.write.bind(writer);
    writer.write = (message) => write(message).catch(() => {});
    this.connection = lsp.createProtocolConnection(new lsp.StreamMessageReader(child.stdout), writer);
    this.listen();
  }

  private listen(): void {
    const connection = this.connection;
    const { settings } = this.launch.config;
    connection.onRequest(lsp.ConfigurationRequest.type, ({ items }) =>
      items.map(({ section }) => (section?.split(".") ?? []).reduce<unknown>(member, settings) ?? {}),
    );
    connection.onRequest(lsp.RegistrationRequest.type, ({ registrations }) => {
      const pull = registrations.find(({ method }) => method === "textDocument/diagnostic");
      if (pull && this.capabilities) this.capabilities.diagnosticProvider = pull.registerOptions ?? {};
    });
    // Pyright dies if one of these is refused.
    connection.onRequest(lsp.UnregistrationRequest.type, () => {});
    connection.onRequest(lsp.DiagnosticRefreshRequest.type, () => {});
    connection.onNotification(lsp.PublishDiagnosticsNotification.type, (published) => {
      const document = this.documents.get(fileURLToPath(published.uri));
      this.publishesVersions ||= typeof published.version === "number";
      if (!document || (this.publishesVersions && published.version !== document.version)) return;
      document.published = published;
      this.publishedAt = Date.now();
    });
    connection.listen();
  }

  async initialize(): Promise<void> {
    const { root, config } = this.launch;
    const { uri } = documentAt(root);
    const { capabilities } = await this.request<lsp.InitializeResult>("initialize", {
      processId: process.pid,
      rootUri: uri,
      workspaceFolders: [{ uri, name: basename(root) }],
      capabilities: CAPABILITIES,
      initializationOptions: config.initializationOptions,
    }).catch((error: Error) => {
      this.end(error.message);
      throw error;
    });
    this.capabilities = capabilities;
    this.notify("initialized", {});
  }

  async request<Result>(method: string, params: object): Promise<Result> {
    const overdue = setTimeout(() => this.end("it did not answer for a minute"), ANSWER_TIMEOUT_MS).unref();
    try {
      return await this.connection.sendRequest<Result>(method, params);
    } finally {
      clearTimeout(overdue);
    }
  }

  /** Has the server see these texts, and the disk for every other file. */
  show(texts: ReadonlyMap<string, string | undefined>): void {
    for (const [path, text] of texts) {
      if (text !== undefined && text !== this.documents.get(path)?.text) this.send(path, text);
    }
    // Last, since a server may unload a project that has no open file.
    for (const path of this.documents.keys()) if (texts.get(path) === undefined) this.close(path);
  }

  /** Has the server publish again for each document that a change elsewhere may have affected. */
  republish(): void {
    if (this.checkedVersion === this.version) return;
    for (const [path, { text, published }] of [...this.documents]) {
      // clangd keeps a file's headers until it is closed. A close is answered too, which only a version tells apart.
      if (published && this.publishesVersions) this.close(path);
      if (published) this.send(path, text);
    }
    this.checkedVersion = this.version;
  }

  filesChanged(changes: readonly [string, lsp.FileChangeType][]): void {
    if (changes.length === 0) return;
    this.version++;
    const events = changes.map(([path, type]) => ({ ...documentAt(path), type }));
    this.notify("workspace/didChangeWatchedFiles", { changes: events });
  }

  end(reason: string): void {
    if (this.failure) return;
    this.failure = reason;
    this.connection.dispose();
    this.kill();
  }

  private send(path: string, text: string): void {
    const textDocument = { ...documentAt(path), version: ++this.version };
    const languageId = this.launch.config.languages[extname(path)];
    if (this.documents.has(path)) this.notify("textDocument/didChange", { textDocument, contentChanges: [{ text }] });
    else this.notify("textDocument/didOpen", { textDocument: { ...textDocument, languageId, text } });
    this.documents.set(path, { text, version: this.version });
  }

  private close(path: string): void {
    this.version++;
    this.documents.delete(path);
    this.notify("textDocument/didClose", { textDocument: documentAt(path) });
  }

  private notify(method: string, params: object): void {
    void this.connection.sendNotification(method, params);
  }
}

function member(value: unknown, key: string): unknown {
  return internal.isJsonObject(value) ? value[key] : undefined;
}
