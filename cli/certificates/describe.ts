import type { Certificate } from "../../schemas/certificates.ts";
import { policyName, table } from "../output.ts";

export function describeCertificate(certificate: Certificate): string[] {
  const { id, hosts, status, policy, key_id, key_type, issuer, expires_on, arrived_sealed, exposed_to } = certificate;
  return table([
    ["Certificate", id],
    ["Hosts", hosts.join(", ")],
    ["Status", status === "pending" ? "pending: no holder has opened the key yet" : status],
    ["Policy", policyName(policy)],
    ["Key", `${key_id} (${key_type}, ${arrived_sealed ? "arrived sealed" : "sealed by control"})`],
    ["Issuer", issuer],
    ["Expires", expires_on],
    ...(exposed_to.length > 0 ? [["Exposed to", `${exposed_to.join(", ")}: replace this key`]] : []),
  ]);
}

export function certificateTable(certificates: Certificate[]): string[] {
  const rows = certificates.map(({ id, hosts, key_type, status, exposed_to, expires_on, policy }) => [
    id,
    hosts.length > 1 ? `${hosts[0]} +${hosts.length - 1}` : (hosts[0] ?? ""),
    key_type,
    exposed_to.length > 0 ? `${status}, exposed` : status,
    expires_on.slice(0, 10),
    policyName(policy),
  ]);
  return table([["ID", "HOSTS", "KEY", "STATUS", "EXPIRES", "POLICY"], ...rows]);
}
