import { KeyFileError } from "./error.ts";

export const KEY_FILE_LIMITS = {
  /** Of all files together. A system's whole trust store fits. */
  bytes: 1024 * 1024,
  /** PEM blocks and the members of PKCS#7 and PKCS#12 containers, over all files. */
  objects: 512,
  /** Certificates sent in a handshake, the leaf included. */
  chainLength: 10,
  /** Rounds of password hashing, over all files. */
  iterations: 3_000_000,
} as const;

/** What one call may still spend. Work is charged before it is done, so a refusal is quick. */
export class Budget {
  #objects = 0;
  #iterations = 0;

  spendObject(): void {
    if (++this.#objects > KEY_FILE_LIMITS.objects) {
      throw new KeyFileError("bad_certificate", `more than ${KEY_FILE_LIMITS.objects} certificates and keys in all`);
    }
  }

  spendIterations(count: number): void {
    this.#iterations += count;
    if (!(count >= 1 && this.#iterations <= KEY_FILE_LIMITS.iterations)) {
      throw new KeyFileError(
        "bad_private_key",
        `password hashing must take 1 to ${KEY_FILE_LIMITS.iterations} iterations in all; export it again with fewer`,
      );
    }
  }
}
