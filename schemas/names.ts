import * as z from "zod";

const hex = (digits: number, what: string): z.ZodString =>
  z.string().regex(new RegExp(`^[0-9a-f]{${digits}}$`), `${what} is ${digits} lower-case hex digits`);

export const Id = hex(32, "an id");
export const KeyId = hex(64, "a key id");
export const TokenHash = hex(64, "a token hash");
export const ColoId = z.string().regex(/^[A-Za-z0-9][\w-]{0,31}$/, "a colo id is 1 to 32 letters, digits, _ or -");
export const Generation = z.int().positive();
export const Time = z.iso.datetime();
/** The bits left over before the padding are zero, as strict decoders require. */
export const Base64 = z
  .base64()
  .refine((text) => /^$|[^=]$|[AQgw]==$|[AEIMQUYcgkosw048]=$/.test(text.slice(-3)), "Invalid base64");

/** Text that people type. Control characters could rewrite a terminal or a log line. */
export const Name = z
  .string()
  .trim()
  .min(1)
  .max(200)
  .regex(/^[ -~\u00a0-\uffff]*$/, "must not contain control characters");

export const KeyType = z.enum(["rsa", "p256", "p384", "p521", "ed25519"]);
export type KeyType = z.infer<typeof KeyType>;

/** A place in the feed. A restore starts a later epoch. */
export const Position = z.strictObject({ epoch: z.int().nonnegative(), number: z.int().nonnegative() });
export type Position = z.infer<typeof Position>;
