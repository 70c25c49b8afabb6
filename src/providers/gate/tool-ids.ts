/** Nine letters and digits is the one form that every wire accepts. */
const REWRITTEN_LENGTH = 9;

/** Takes an id that no other call has. Some servers start again from `call_0` on every turn. */
export function claimToolId(id: string, isAccepted: boolean, taken: Set<string>): string {
  let claimed = id !== "" && isAccepted ? id : hashed(id);
  while (taken.has(claimed)) claimed = hashed(`${claimed}#${taken.size}`);
  taken.add(claimed);
  return claimed;
}

/** For a call that came without an id. */
export function inventToolId(): string {
  return hashed(crypto.randomUUID());
}

function hashed(text: string): string {
  return Bun.hash.wyhash(text).toString(36).padStart(REWRITTEN_LENGTH, "0").slice(-REWRITTEN_LENGTH);
}
