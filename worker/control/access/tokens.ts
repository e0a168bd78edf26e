import { base64url, randomBytes, sha256Hex } from "../../../core/encoding.ts";
import type { ParsedInput } from "../../../schemas/api.ts";
import { recordName } from "../../../schemas/records.ts";
import type { IssuedToken, NewToken, Token } from "../../../schemas/tokens.ts";
import { type ControlPlane, isoTime, newId } from "../control.ts";
import { notFound, Refusal } from "../refusal.ts";
import type { Actor, Change } from "../store/change.ts";
import { type Page, pageOf } from "../store/database.ts";

export interface TokenRow extends Pick<Token, "id" | "role" | "zone" | "owner" | "scope"> {
  hash: string;
  /** A `code` is good only for signing in, once. */
  kind: "token" | "code";
  /** For a sign-in code or session: the token that it stands for, and ends with. */
  parent: string | null;
  colos: string | null;
  created_at: number;
  expires_at: number | null;
}

export type TokenTerms = Omit<TokenRow, "id" | "hash" | "created_at">;

export const PLAIN_TOKEN = { kind: "token", parent: null, scope: null, colos: null, expires_at: null } as const;

/** Colos keep even the tokens that they never use, so that a restore cannot revive a deleted one. */
const isPublished = (row: TokenRow): boolean => row.parent === null || row.role === "sign";

export function describeToken(row: TokenRow): Token {
  const { id, role, zone, owner, scope } = row;
  const colos = row.colos === null ? null : JSON.parse(row.colos);
  return {
    id,
    role,
    zone,
    owner,
    scope,
    colos,
    created_at: isoTime(row.created_at),
    expires_at: isoTime(row.expires_at),
  };
}

export const actorOf = (token: TokenRow): Actor => ({ actor: `token:${token.id}`, owner: token.owner });

export function listTokens(
  control: ControlPlane,
  caller: TokenRow,
  { cursor = "", limit }: ParsedInput<"listTokens">,
): Page<Token> {
  const rows = control.db.all<TokenRow>(
    "SELECT * FROM tokens WHERE id > ? AND kind = 'token' AND zone IS coalesce(?, zone) ORDER BY id LIMIT ?",
    cursor,
    caller.zone,
    limit + 1,
  );
  return pageOf(rows, limit, (row) => row.id, describeToken);
}

export function createToken(control: ControlPlane, caller: TokenRow, input: NewToken): IssuedToken {
  const expires_at = input.expires_at === undefined ? null : Date.parse(input.expires_at);
  if (expires_at !== null && expires_at <= control.now()) throw new Refusal("bad_request", "expires_at is in the past");
  const zone = input.zone ?? caller.zone;
  const terms = { ...PLAIN_TOKEN, role: input.role, zone, owner: input.owner ?? caller.owner, expires_at };
  const signing = signingTerms(control, input, zone);
  return control.commit(actorOf(caller), "token.create", (change) =>
    issueToken(control, change, { ...terms, ...signing }),
  );
}

function signingTerms(
  control: ControlPlane,
  { role, scope, colos }: NewToken,
  zone: string | null,
): Pick<TokenRow, "scope" | "colos"> {
  if (role !== "sign") {
    if (scope || colos) throw new Refusal("bad_request", "only a sign token has a scope and entry colos");
    return { scope: null, colos: null };
  }
  if (zone === null) throw new Refusal("bad_request", "a sign token needs a zone");
  if (!colos) throw new Refusal("bad_request", 'a sign token needs the colos at which it may enter, or "any"');
  const entries = colos === "any" ? colos : [...new Set(colos.map((id) => control.inventory.require(id).id))];
  return { scope: scope ?? "handshake", colos: JSON.stringify(entries) };
}

export function issueToken(control: ControlPlane, change: Change, terms: TokenTerms): IssuedToken {
  // Terraform accepts only 40 to 80 characters of this alphabet.
  const token = `gk_${base64url.encode(randomBytes(32))}`;
  const row = { ...terms, id: newId(), hash: sha256Hex(token), created_at: change.time };
  insertToken(control, change, row);
  return { ...describeToken(row), token };
}

export function insertToken(control: ControlPlane, change: Change, row: TokenRow): void {
  control.db.put("tokens", row);
  if (isPublished(row)) change.publish<"token">(recordName.token(row.hash), describeToken(row));
  change.note("tokens_created", { ...describeToken(row), parent: row.parent });
}

export function deleteToken(control: ControlPlane, caller: TokenRow, id: string): void {
  const row =
    control.db.first<TokenRow>("SELECT * FROM tokens WHERE id = ? AND zone IS coalesce(?, zone)", id, caller.zone) ??
    notFound(`token ${id}`);
  control.commit(actorOf(caller), "token.delete", (change) => dropToken(control, change, row));
}

export function dropToken(control: ControlPlane, change: Change, row: TokenRow): void {
  const children = control.db.all<TokenRow>("SELECT * FROM tokens WHERE parent = ?", row.id);
  for (const child of children) dropToken(control, change, child);
  control.db.run("DELETE FROM tokens WHERE id = ?", row.id);
  if (isPublished(row)) change.publish(recordName.token(row.hash), null);
  change.note("tokens_deleted", row.id);
}
