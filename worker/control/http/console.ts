// Serves the console's files. A disk service gives no content types, and no headers that protect a page.
import { getMimeType } from "hono/utils/mime";
import { base64, randomBytes } from "../../../core/encoding.ts";
import { compressIfAccepted } from "./compression.ts";

const NONCE_PLACEHOLDER = "__CSP_NONCE__";
const ALREADY_COMPRESSED = /\.(woff2|png|jpg|webp)$/;

const contentSecurityPolicy = (nonce: string): string =>
  [
    "default-src 'none'",
    "script-src 'self' 'wasm-unsafe-eval'",
    `style-src 'self' 'nonce-${nonce}'`,
    "img-src 'self' data:",
    "connect-src 'self'",
    "font-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join("; ");

export async function serveConsole(request: Request, assets: Fetcher): Promise<Response> {
  if (request.method !== "GET" && request.method !== "HEAD")
    return new Response(null, { status: 405, headers: { allow: "GET, HEAD" } });
  const url = new URL(request.url);
  const isPage = !/\.\w+$/.test(url.pathname) || url.pathname === "/index.html";
  const path = isPage ? "/index.html" : url.pathname;
  const file = await assets.fetch(url.origin + path);
  if (!file.ok) return new Response("Not found\n", { status: 404 });

  const nonce = base64.encode(randomBytes(18));
  const headers = new Headers({
    "content-type": getMimeType(path) ?? "application/octet-stream",
    "content-security-policy": contentSecurityPolicy(nonce),
    // Vite names everything under /assets by its content.
    "cache-control": path.startsWith("/assets/") ? "public, max-age=31536000, immutable" : "no-store",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    vary: "accept-encoding",
  });
  if (!ALREADY_COMPRESSED.test(path)) compressIfAccepted(request, headers);
  return new Response(isPage ? (await file.text()).replaceAll(NONCE_PLACEHOLDER, nonce) : file.body, { headers });
}
