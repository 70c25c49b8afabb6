import { version } from "../../package.json";

export const APP_NAME = "atomic";
export const VERSION: string = version;
export const USER_AGENT = `${APP_NAME}/${VERSION} (${process.platform}; bun/${process.versions.bun}; ${process.arch})`;
