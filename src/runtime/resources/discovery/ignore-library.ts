// As an ES module, since the bundler would link a `require` of the CommonJS library itself into start-up.

export { default as ignore } from "ignore";
