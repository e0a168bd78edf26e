/** The runtime compresses a body that bears this header. */
export function compressIfAccepted(request: Request, headers: Headers): void {
  // Cloudflare and wrangler replace the client's header, and keep it here.
  const accepted = request.cf?.clientAcceptEncoding ?? request.headers.get("accept-encoding");
  if (String(accepted).includes("gzip")) headers.set("content-encoding", "gzip");
}
