// Extensions get zod's CommonJS build, in a lazy chunk. Sharing ours would keep all of it, locales too, in start-up.

export const zod: object = require("zod");
