// V8 compiles a function when it is first called, which would add milliseconds to an isolate's first signature.
import { generateKeyPairSync } from "node:crypto";
import { sha256Hex } from "../../../core/encoding.ts";
import { TlsKey } from "../../../core/signing/key.ts";
import { isOpen, readJob } from "./jobs.ts";

/** Reads a request and signs it with a key made for the purpose. */
export function rehearseSigning(): void {
  const { privateKey, publicKey } = generateKeyPairSync("ec", {
    namedCurve: "prime256v1",
    privateKeyEncoding: { type: "pkcs8", format: "der" },
    publicKeyEncoding: { type: "spki", format: "der" },
  });
  const job = readJob({ key_id: sha256Hex(""), scheme: "ecdsa_secp256r1_sha256", message: "" }, "any");
  if (isOpen(job)) new TlsKey(privateKey, publicKey).sign(job);
}
