// The binary's entry point. It imports next to nothing, so that each command pays only for what it uses.

import { APP_NAME } from "../platform/product.ts";
import { dispatch } from "./dispatch.ts";
import { reportFailure } from "./process.ts";

/** Most of our code runs too few times to repay compiling it. What is really hot still gets there. */
const JIT_THRESHOLD_SCALE = 100;

Bun.unsafe.setJITPolicy(JIT_THRESHOLD_SCALE);
process.env.AI_AGENT = APP_NAME;

// An extension may start us again as Node would be started, with the path of the main script first.
const words = process.argv.slice(process.argv[2] === process.argv[1] ? 3 : 2);

// Whatever is still open, such as an extension's timer, must not keep the process alive.
process.exit(await dispatch(words).catch(reportFailure));
