// The binary's entry point. It imports next to nothing, so that each command pays only for what it uses.

import { APP_NAME } from "../platform/product.ts";
import { dispatch } from "./dispatch.ts";
import { reportFailure } from "./process.ts";
import { stdout } from "./stdout.ts";

/** Most of our code runs too few times to repay compiling it. What is really hot still gets there. */
const JIT_THRESHOLD_SCALE = 200;
const SCRIPT_PATH = /^(\/|[a-z]:).*\.[cm]?[jt]s$/i;

Bun.unsafe.setJITPolicy(JIT_THRESHOLD_SCALE);
process.env.AI_AGENT = APP_NAME;

// Extensions take `process.execPath` for Node. They start it with our own main script first, or with a script of theirs.
const words = process.argv.slice(process.argv[2] === process.argv[1] ? 3 : 2);
const script = words.find((word) => !/^--(no-warnings|expose-gc|enable-source-maps|experimental-|max-old)/.test(word));

if (process.env.ATOMIC_EXTENSION_HOST === String(process.ppid) && script && SCRIPT_PATH.test(script)) {
  process.argv.splice(1, Number.POSITIVE_INFINITY, ...words.slice(words.indexOf(script)));
  await import(script);
} else {
  const code = await dispatch(words).catch(reportFailure);
  await stdout.flush();
  // Whatever is still open, such as an extension's timer, must not keep the process alive.
  process.exit(Number(code ?? 0));
}
