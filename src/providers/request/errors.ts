import type { Failure } from "../stream.ts";

/** A failure whose kind and wording are already settled. */
export class RequestError extends Error {
  override readonly name = "RequestError";

  constructor(
    readonly failure: Failure,
    message: string,
  ) {
    super(message);
  }
}

/** A provider's own report of a failure, in an HTTP answer or in the middle of a stream. */
export class ProviderError extends Error {
  override readonly name = "ProviderError";
  readonly body: string;

  constructor(
    body: unknown,
    readonly status?: number,
    readonly headers?: Headers,
  ) {
    super("The provider reported a failure.");
    this.body = typeof body === "string" ? body : JSON.stringify(body);
  }
}
