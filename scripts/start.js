// npm runs scripts in the package's folder; the agent belongs in the one that the user was in.
process.chdir(process.env.INIT_CWD ?? ".");
await import("../bin/atomic.js");
