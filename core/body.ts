import { Buffer } from "node:buffer";

const DISCARD_MS = 250;

/** Undefined if the body is longer than `limit`, of which no more is ever held. */
export async function readBodyUpTo(
  { headers, body }: Request | Response,
  limit: number,
): Promise<Uint8Array | undefined> {
  if (!body) return new Uint8Array();
  if (Number(headers.get("content-length")) <= limit) {
    const chunks: Uint8Array<ArrayBuffer>[] = [];
    let length = 0;
    for await (const chunk of body.values({ preventCancel: true })) {
      length += chunk.length;
      if (length > limit) break;
      chunks.push(chunk);
    }
    if (length <= limit) return Buffer.concat(chunks);
  }
  // A client that is still sending would see a broken connection, not the refusal.
  await new Promise((done) => {
    setTimeout(done, DISCARD_MS);
    body.pipeTo(new WritableStream()).then(done, done);
  });
  return undefined;
}
