// The least that a Worker can do: with `KEY` it signs, with `TARGET` it forwards. No token, no checks.
import { Buffer } from "node:buffer";

type Item = { message?: string; digest?: string };

let key: CryptoKey | undefined;

async function sign({ message, digest }: Item, pkcs8: string): Promise<{ signature: string }> {
  const algorithm = { name: "RSA-PSS", hash: "SHA-256", saltLength: 32 };
  key ??= await crypto.subtle.importKey("pkcs8", Buffer.from(pkcs8, "base64"), algorithm, false, ["sign"]);
  // WebCrypto takes no digests, so one is signed as a message, at the same cost.
  const signature = await crypto.subtle.sign(algorithm, key, Buffer.from(message ?? digest ?? "", "base64"));
  return { signature: Buffer.from(signature).toString("base64") };
}

export default {
  async fetch(request: Request, { KEY, TARGET }: { KEY: string; TARGET?: string }): Promise<Response> {
    if (TARGET) return fetch(TARGET, request);
    const body = (await request.json()) as Item & { batch?: Item[] };
    if (!body.batch) return Response.json(await sign(body, KEY));
    return Response.json({ batch: await Promise.all(body.batch.map((item) => sign(item, KEY))) });
  },
};

/** The launcher gives every colo a Durable Object of this name. */
export class Follower {}
