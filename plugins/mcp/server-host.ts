import type { ElicitRequestParams, ElicitResult } from "@modelcontextprotocol/client";

/** What a server is given by the session, or the command line, that runs it. */
export interface ServerHost {
  cwd: string;
  agentDir: string;
  registerSecret(secret: string): void;
  maskSecrets(text: string): string;
  /** Puts a server's question to the user. Absent where there is none. */
  elicit?: ((server: string, request: ElicitRequestParams, signal: AbortSignal) => Promise<ElicitResult>) | undefined;
}
