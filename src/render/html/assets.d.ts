declare module "*/page.css" {
  const source: string;
  export default source;
}

declare module "*/viewer.js" {
  const source: string;
  export default source;
}
