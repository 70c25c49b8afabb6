import { resolve } from "node:path";
import { UserError } from "../../platform/errors.ts";
import { SESSION_VERSION, type SessionHeader } from "./entries.ts";

export type NewSessionOptions = Partial<
  Pick<SessionHeader, "id" | "parentSession" | "parentSessionId" | "internal" | "workflow">
>;

const MAX_ID_LENGTH = 128;

export function newHeader(cwd: string, { id = Bun.randomUUIDv7(), ...options }: NewSessionOptions = {}): SessionHeader {
  if (!/^[a-z0-9]([\w.-]*[a-z0-9])?$/i.test(id) || id.length > MAX_ID_LENGTH) {
    throw new UserError(
      `${JSON.stringify(id)} cannot be a session id. Use up to ${MAX_ID_LENGTH} letters, digits, ".", "_" and "-", with a letter or digit at each end.`,
    );
  }
  return {
    type: "session",
    version: SESSION_VERSION,
    id,
    timestamp: new Date().toISOString(),
    cwd: resolve(cwd),
    ...options,
  };
}

/** The header of a session that is copied from another. */
export function forkedHeader(
  parent: SessionHeader,
  parentFile: string | undefined,
  cwd: string,
  id?: string,
): SessionHeader {
  const { internal, workflow } = parent;
  return newHeader(cwd, {
    id,
    ...(parentFile && { parentSession: parentFile }),
    parentSessionId: parent.id,
    ...(internal && { internal }),
    ...(workflow && { workflow }),
  });
}
