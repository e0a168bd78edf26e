export const POLICY = "region: EU and not country: FR";

export async function signAt(url: string, caller: { zoneId: string; signToken: string }, request: object) {
  const response = await fetch(`${url}/v1/zones/${caller.zoneId}/sign`, {
    method: "POST",
    headers: { authorization: `Bearer ${caller.signToken}`, "content-type": "application/json" },
    body: JSON.stringify({ scheme: "ecdsa_secp256r1_sha256", message: btoa("hello"), ...request }),
  });
  return { status: response.status, body: await response.json() };
}
