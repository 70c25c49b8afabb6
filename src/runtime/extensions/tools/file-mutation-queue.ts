import { withFilesLocked } from "../../../tools/files/file-queue.ts";

/** Runs `work` when no other tool, built in or not, is changing the file. */
export function withFileMutationQueue<Result>(path: string, work: () => Result | Promise<Result>): Promise<Result> {
  return withFilesLocked([path], work);
}
