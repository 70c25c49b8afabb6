// The workflows that ship with atomic, as `atomic-agent/workflows/builtin`.

export { adversarialVerification } from "./adversarial-verification.ts";
export { fanOutAndSynthesize } from "./fan-out-and-synthesize.ts";
export { goal } from "./goal.ts";
export { loopUntilDone } from "./loop-until-done.ts";
export { ralph } from "./ralph.ts";
