// What the build fixed in this binary. Run from source, there is none of it.

export interface BuildInfo {
  /** The system that the binary is for, as the archives are named: `linux-x64-musl`. */
  target: string;
  releasesUrl?: string;
  versionPingUrl?: string;
}

declare const BUILD_FACTS: BuildInfo | undefined;

export const BUILD = typeof BUILD_FACTS === "undefined" ? undefined : BUILD_FACTS;

/** The variable that set it for the build also names a mirror afterwards. */
export function releasesUrl(): string | undefined {
  return (process.env.ATOMIC_RELEASES_URL || BUILD?.releasesUrl)?.replace(/\/+$/, "");
}

export function versionPingUrl(): string | undefined {
  return process.env.ATOMIC_VERSION_PING_URL || BUILD?.versionPingUrl;
}
