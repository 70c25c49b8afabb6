import { tmpdir } from "node:os";
import { join } from "node:path";
import { SecretMasker } from "../../src/platform/secrets/masker.ts";

const nowhere = join(tmpdir(), "atomic-test-no-secrets");

/** For exports of sessions that hold none. */
export const NO_SECRETS = new SecretMasker({ cwd: nowhere, agentDir: nowhere });

/** Made-up token characters. They are built here, so that no scanner finds a token in the repository. */
export function madeUp(length: number, seed = "a"): string {
  const blocks = Array.from({ length: Math.ceil(length / 32) }, (_, n) => Bun.SHA512.hash(seed + n, "base64"));
  return `Zq7${blocks.join("").replace(/[^A-Za-z\d]/g, "")}`.slice(0, length);
}

export const KEY_LINES = [madeUp(64, "1"), madeUp(64, "2"), madeUp(64, "3"), `${madeUp(10, "4")}==`];
export const PRIVATE_KEY = [["BEGIN"], KEY_LINES, ["END"]]
  .flatMap((part, index) => (index === 1 ? part : `-----${part} RSA PRIVATE KEY-----`))
  .join("\n");
