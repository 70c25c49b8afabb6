// The binary's entry point. It imports next to nothing, so that each command pays only for what it uses.

import { APP_NAME } from "../platform/product.ts";
import { dispatch } from "./dispatch.ts";
import { exit, reportFailure } from "./process.ts";

process.env.AI_AGENT = APP_NAME;

await exit(await dispatch(process.argv.slice(2)).catch(reportFailure));
