import { errorCode, messageOf, UserError } from "../../platform/errors.ts";

const EXPLANATIONS: Record<string, string> = {
  ENOENT: "it does not exist. Check the path with find",
  ENOTDIR: "a part of its path is a file, not a directory. Check the path",
  EEXIST: "a part of its path is a file, not a directory. Check the path",
  EISDIR: "it is a directory. Name a file",
  EACCES: "permission is denied. Ask the user for access",
  EPERM: "the system does not permit it. It may be locked, or open in another program",
  EBUSY: "another program holds it. Close that program and try again",
  ETXTBSY: "it is a running program. Stop it and try again",
  EROFS: "the file system is read-only. Choose another place",
  ENOSPC: "the disk is full. Free some space and try again",
  EDQUOT: "the disk quota is used up. Free some space and try again",
  EFBIG: "it would be larger than the system allows. Make it smaller",
  ELOOP: "its symbolic links form a loop. Repair the link",
  ENAMETOOLONG: "its name is too long. Check the path",
};

/** A system error as something that the model can act on. */
export function fileError(action: "open" | "read" | "write", name: string, error: unknown): UserError {
  if (error instanceof UserError) return error;
  return new UserError(`Cannot ${action} ${name}: ${EXPLANATIONS[errorCode(error) ?? ""] ?? messageOf(error)}.`);
}

export function refusal(cause: string): UserError {
  return new UserError(`Nothing was changed. ${cause}`);
}

type ConflictReason = "no_prior_observation" | "changed_since_observation" | "target_exists" | "target_unreadable";

/** A refusal to overwrite what the model has not seen. */
export function mutationConflict(reason: ConflictReason, explanation: string): UserError {
  return new UserError(`FILE_MUTATION_CONFLICT (${reason}): ${explanation}`);
}
