import type { Token } from "../schemas/tokens.ts";
import { table } from "./output.ts";

export function tokenTable(tokens: Token[]): string[] {
  const rows = tokens.map(({ id, role, scope, zone, colos, expires_at, owner }) => [
    id,
    scope ? `${role} (${scope})` : role,
    zone ?? "all",
    [colos ?? "-"].flat().join(","),
    expires_at ?? "never",
    owner,
  ]);
  return table([["ID", "ROLE", "ZONE", "COLOS", "EXPIRES", "OWNER"], ...rows]);
}
