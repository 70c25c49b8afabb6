import { UserError } from "../../platform/errors.ts";
import { SECRET_MASK, type ToolEnvironment } from "../environment.ts";

/** The model sees a mask where a credential is, so writing that line back would destroy the credential. */
export function assertNoMask(added: readonly string[], original: string, environment: ToolEnvironment): void {
  if (!added.some((text) => text.includes(SECRET_MASK))) return;
  const isOwnText = original.includes(SECRET_MASK) && environment.maskSecrets(original) === original;
  if (isOwnText) return;
  throw new UserError(
    `Nothing was changed. ${SECRET_MASK} stands for a credential that you cannot see, and may not be written. ` +
      "Use edit, and leave the lines that hold it out of your hunks.",
  );
}
