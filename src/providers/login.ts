// What a login needs from whoever faces the user: a dialog, an RPC client or a test.

export type AuthType = "api_key" | "oauth";

export interface LoginPrompt {
  message: string;
  placeholder?: string;
  /** The answer is a credential: hide it as it is typed, and keep it out of any history. */
  secret?: boolean;
  /** Fires when the answer is no longer needed, as when the browser came back first. Take the prompt down. */
  signal?: AbortSignal;
}

export interface LoginInteraction {
  /** Cancels the login. */
  signal?: AbortSignal;
  /** Show this address, and open it in a browser where there is one. */
  onAuth(page: { url: string; instructions?: string }): void;
  /** Show a code that the user enters at this address. */
  onDeviceCode(device: { userCode: string; verificationUri: string; expiresInSeconds?: number }): void;
  /** Undefined means dismissed, which cancels the login. */
  onPrompt(prompt: LoginPrompt): Promise<string | undefined>;
  /** Resolves to the chosen id. Undefined means dismissed, which cancels the login. */
  onSelect(choice: { message: string; options: { id: string; label: string }[] }): Promise<string | undefined>;
  onProgress?(message: string): void;
}

/** One way to log in to one provider. */
export interface LoginOption {
  provider: string;
  /** For a list, such as "OpenAI" or "ChatGPT plan". */
  name: string;
  authType: AuthType;
  /** Where the credential of this kind that is in use comes from, such as "auth.json" or "GROQ_API_KEY". */
  source?: string;
  /** Why this login cannot be started. Show it, and offer the provider's `api_key` option. */
  unavailable?: string;
}

/** The user backed out; there is nothing to report. */
export class LoginCancelled extends Error {
  override readonly name = "LoginCancelled";

  constructor() {
    super("The login was cancelled.");
  }
}

/** The answer to a prompt or a choice; a dismissal cancels the login. */
export async function answerTo(question: Promise<string | undefined>): Promise<string> {
  const answer = await question;
  if (answer === undefined) throw new LoginCancelled();
  return answer.trim();
}
