import * as z from "zod";

export const Settings = z.strictObject({
  "min-holders": z.int().min(1).max(1000),
  /** Whether the Cloudflare-compatible endpoint takes private keys in the clear. */
  "plaintext-uploads": z.boolean(),
  /** Control can open every key, so previews and reports name its country. */
  "control-country": z.string().max(8).nullable(),
  /** Null rotates only on command. */
  "rotate-every-days": z.number().positive().max(3650).nullable(),
  /** How long a key keeps signing after a renewal replaces it. */
  "renewal-grace-minutes": z.number().min(0).max(43_200),
});
export type Settings = z.infer<typeof Settings>;
