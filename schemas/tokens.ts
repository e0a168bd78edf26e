import * as z from "zod";
import { ColoId, Id, Name, Time } from "./names.ts";

export const Role = z.enum(["admin", "write", "read", "sign"]);
export type Role = z.infer<typeof Role>;

/** `handshake` signs only whole messages with the form of a TLS server handshake; `any` signs anything, digests too. */
export const SignScope = z.enum(["handshake", "any"]);
export type SignScope = z.infer<typeof SignScope>;

export const EntryColos = z.union([z.literal("any"), z.array(ColoId).min(1).max(1000)]);

export const Token = z.object({
  id: Id,
  role: Role,
  /** Null for every zone. A sign token always has one. */
  zone: Id.nullable(),
  owner: z.string(),
  /** Null unless the role is `sign`, as is `colos`. */
  scope: SignScope.nullable(),
  colos: EntryColos.nullable(),
  created_at: Time,
  expires_at: Time.nullable(),
});
export type Token = z.infer<typeof Token>;

export const NewToken = z.strictObject({
  role: Role,
  zone: Id.optional(),
  /** Defaults to the owner of the token that makes this one. */
  owner: Name.optional(),
  scope: SignScope.optional(),
  colos: EntryColos.optional(),
  expires_at: z.iso.datetime({ offset: true }).optional(),
});
export type NewToken = z.infer<typeof NewToken>;

export const IssuedToken = Token.extend({ token: z.string() });
export type IssuedToken = z.infer<typeof IssuedToken>;
