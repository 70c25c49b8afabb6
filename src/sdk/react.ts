// The bundler makes a lazy chunk of an ES module that is `require`d, but links a CommonJS one into start-up.

export { default as react } from "react";
export { default as jsxRuntime } from "react/jsx-runtime";
