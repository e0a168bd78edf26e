import { generateKeyPairSync, sign } from "node:crypto";
import { expect, test } from "vitest";
import { RecordError, verifyRecord } from "./records.ts";
import { Verifier } from "./signed.ts";

test("a signed record that is not JSON is refused as a record, which raises a colo's alarm", () => {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const verifier = new Verifier(Buffer.from(publicKey.export({ format: "jwk" }).x, "base64url"));
  const signature = sign(null, Buffer.from("geokey record\0{"), privateKey).toString("base64url");
  expect(() => verifyRecord(verifier, `${signature}.{`)).toThrow(RecordError);
  expect(() => verifyRecord(verifier, `${signature}.{`)).toThrow("newer format");
});
