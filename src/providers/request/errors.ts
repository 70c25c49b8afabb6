import type { Failure } from "../stream.ts";

/** A failure whose kind and wording are already settled. */
export class RequestError extends Error {
  override readonly name = "RequestError";
  readonly failure: Failure;

  constructor(failure: Failure, message: string) {
    super(message);
    this.failure = failure;
  }
}

/** A provider's own report of a failure, in an HTTP answer or in the middle of a stream. */
export class ProviderError extends Error {
  override readonly name = "ProviderError";
  readonly body: string;
  readonly status: number | undefined;
  readonly headers: Headers | undefined;

  constructor(body: unknown, status?: number, headers?: Headers) {
    super("The provider reported a failure.");
    this.body = typeof body === "string" ? body : JSON.stringify(body);
    this.status = status;
    this.headers = headers;
  }
}
