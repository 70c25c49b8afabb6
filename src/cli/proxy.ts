/** Puts the `httpProxy` setting in force, for us and our children, unless the environment names a proxy already. */
export function applyProxy(proxy: string | undefined): void {
  if (!proxy) return;
  process.env.HTTP_PROXY ??= proxy;
  process.env.HTTPS_PROXY ??= proxy;
}
