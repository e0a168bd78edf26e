import { base64, randomBytes } from "../../core/encoding.ts";
import { Base64 } from "../../schemas/names.ts";

/** A root secret or a colo's secret: 32 bytes. */
export const Secret = Base64.length(44);

export function newSecret(): string {
  return base64.encode(randomBytes(32));
}
