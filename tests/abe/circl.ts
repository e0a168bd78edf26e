// The real CIRCL, built from its Go module and run as a child process.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export type Attributes = Record<string, string>;

export interface Timed {
  data: Uint8Array;
  milliseconds: number;
}

/** CIRCL returned an error. Any other failure means that it did not run. */
export class CirclRefusal extends Error {}

const SOURCE = fileURLToPath(new URL("circl", import.meta.url));
const PROGRAM = fileURLToPath(new URL("../../build/circl", import.meta.url));

export function hasGo(): boolean {
  return spawnSync("go", ["version"]).status === 0;
}

/** Takes one call at a time. */
export class Circl {
  readonly #child;
  readonly #answers;

  constructor() {
    execFileSync("go", ["build", "-buildvcs=false", "-o", PROGRAM], { cwd: SOURCE });
    this.#child = spawn(PROGRAM, { stdio: ["pipe", "pipe", "inherit"] });
    this.#answers = createInterface(this.#child.stdout)[Symbol.asyncIterator]();
  }

  async setup(): Promise<{ publicKey: Uint8Array; masterKey: Uint8Array }> {
    const { data, masterKey } = await this.#call({ op: "setup" });
    return { publicKey: data, masterKey: Buffer.from(masterKey, "base64") };
  }

  keygen(masterKey: Uint8Array, attributes: Attributes): Promise<Timed> {
    return this.#call({ op: "keygen", key: base64(masterKey), attributes });
  }

  encrypt(publicKey: Uint8Array, policy: string, message: Uint8Array): Promise<Timed> {
    return this.#call({ op: "encrypt", key: base64(publicKey), policy, data: base64(message) });
  }

  decrypt(key: Uint8Array, ciphertext: Uint8Array): Promise<Timed> {
    return this.#call({ op: "decrypt", key: base64(key), data: base64(ciphertext) });
  }

  stop(): void {
    this.#child.stdin.end();
  }

  async #call(request: object): Promise<Timed & { masterKey: string }> {
    this.#child.stdin.write(`${JSON.stringify(request)}\n`);
    const { value, done } = await this.#answers.next();
    if (done) throw new Error("CIRCL ended without an answer");
    const answer = JSON.parse(value);
    if (answer.error) throw new CirclRefusal(answer.error);
    return { ...answer, data: Buffer.from(answer.data ?? "", "base64") };
  }
}

export function base64(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString("base64");
}
