const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** Takes a URL's hostname, or an IPv6 address without brackets. The URL parser gives each address one spelling. */
export function isLoopback(host: string): boolean {
  const bracketed = host.includes(":") && !host.startsWith("[") ? `[${host}]` : host;
  return LOOPBACK.test(URL.parse(`http://${bracketed}`)?.hostname ?? "");
}
