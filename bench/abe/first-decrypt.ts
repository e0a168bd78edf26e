// Times a new process's first decryption, the loading of its key included, while V8 is still on its baseline compiler.
import { readFileSync } from "node:fs";
import { AttributeKey } from "../../sdk/abe.ts";

const [key, ciphertext] = readFileSync(0, "utf8")
  .split(" ")
  .map((text) => Buffer.from(text, "base64"));
if (!key || !ciphertext) throw new Error("expected a key and a ciphertext, in base64");

const start = performance.now();
const message = AttributeKey.fromBytes(key).decrypt(ciphertext);
const milliseconds = performance.now() - start;
console.log(JSON.stringify({ milliseconds, data: [...message] }));
