import type { AsnType } from "asn1js";
import { childrenOf, oidOf, shapeOf, tryDecode } from "./asn1.ts";
import { type Certificate, isCertificate, readCertificate } from "./certificate.ts";
import { inFile, KeyFileError } from "./error.ts";
import { Budget } from "./limits.ts";
import { decryptPkcs8, decryptTraditional, type Unlock } from "./passwords.ts";
import { damagedBlock, type PemBlock, pemBlocks } from "./pem.ts";
import { openPkcs12 } from "./pkcs12.ts";
import { readSecret, type Secret } from "./private-key.ts";

export interface InputFile {
  name: string;
  content: Uint8Array | string;
}

const SIGNED_DATA = "1.2.840.113549.1.7.2";
const SEQUENCE_TAG = 0x30;
const SSH_KEY = /(?:^|\s)(?:ssh-(?:rsa|dss|ed25519)|ecdsa-sha2-nistp\d+) AAAA|^PuTTY-User-Key-File/;
const JAVA_KEY_STORES = ["254,237,254,237", "206,206,206,206"];

/** Everything in the user's files, recognised by content: names and PEM labels are often wrong. */
export class Contents {
  readonly certificates: Certificate[] = [];
  readonly secrets: (Secret & { file: string })[] = [];
  /** Things that people give in place of a key or a certificate. They are harmless beside a whole pair. */
  readonly mistakes: KeyFileError[] = [];
  /** Files in which nothing was recognised. */
  readonly unrecognised: string[] = [];
  readonly #unlock: Unlock;

  constructor(password?: string) {
    this.#unlock = { password, budget: new Budget() };
  }

  async add({ name, content }: InputFile): Promise<void> {
    const damaged = new KeyFileError("bad_certificate", "the file is damaged");
    const recognised = await inFile(name, damaged, () => this.#addContent(name, content));
    if (!recognised) this.unrecognised.push(name);
  }

  async #addContent(file: string, content: Uint8Array | string): Promise<boolean> {
    if (typeof content !== "string") {
      if (JAVA_KEY_STORES.includes(content.subarray(0, 4).join())) {
        throw new KeyFileError("bad_private_key", "this is a Java key store; export it as PKCS#12 with keytool");
      }
      if (content[0] === SEQUENCE_TAG && (await this.#addDer(file, content))) return true;
    }
    const text = typeof content === "string" ? content : new TextDecoder().decode(content);
    let recognised = false;
    for (const block of pemBlocks(text)) recognised = (await this.#addBlock(file, block)) || recognised;
    if (!recognised && SSH_KEY.test(text)) throw sshKey();
    return recognised;
  }

  async #addBlock(file: string, { label, bytes, encryption }: PemBlock): Promise<boolean> {
    this.#unlock.budget.spendObject();
    if (label.includes("SSH")) throw sshKey();
    if (/PARAMETERS|CRL/.test(label)) return false;
    try {
      const node = encryption ? await decryptTraditional(encryption, bytes, this.#unlock) : tryDecode(bytes);
      if (node && (await this.#addNode(file, node))) return true;
    } catch (error) {
      if (error instanceof KeyFileError) throw error;
    }
    if (label === "") return false;
    throw damagedBlock(label, "is damaged, or in a format that TLS does not use");
  }

  /** Concatenated DER certificates are read one after another, so that none is lost silently. */
  async #addDer(file: string, bytes: Uint8Array): Promise<boolean> {
    let offset = 0;
    while (bytes[offset] === SEQUENCE_TAG) {
      this.#unlock.budget.spendObject();
      const node = tryDecode(bytes.subarray(offset));
      if (!node || !(await this.#addNode(file, node))) {
        if (offset === 0) return false;
        throw new TypeError("damaged after its first element");
      }
      offset += node.blockLength;
    }
    return true;
  }

  async #addNode(file: string, node: AsnType): Promise<boolean> {
    if (isCertificate(node)) {
      this.certificates.push(readCertificate(file, node));
      return true;
    }
    const secret = readSecret(node);
    if (secret) {
      this.secrets.push({ ...secret, file });
      return true;
    }
    const mistake = mistakeIn(file, node);
    if (mistake) {
      this.mistakes.push(mistake);
      return true;
    }
    const members = await this.#membersOf(node);
    for (const member of members) {
      this.#unlock.budget.spendObject();
      if (!(await this.#addNode(file, member))) return false;
    }
    return members.length > 0;
  }

  async #membersOf(container: AsnType): Promise<AsnType[]> {
    const shape = shapeOf(container);
    if (shape === "seq octets") return [await decryptPkcs8(container, this.#unlock)];
    if (shape === "int seq" || shape === "int seq seq") return openPkcs12(container, this.#unlock);
    if (shape !== "oid [0]") return [];
    const [type, content] = childrenOf(container);
    if (oidOf(type) !== SIGNED_DATA) return [];
    return childrenOf(childrenOf(childrenOf(content)[0])[3]);
  }
}

function mistakeIn(file: string, node: AsnType): KeyFileError | undefined {
  const shape = shapeOf(node);
  if (shape === "seq bits" || shape === "int int") {
    return new KeyFileError("bad_private_key", `${file}: this is a public key; give the private key`);
  }
  if (shape === "seq seq bits" && /^int seq seq( \[0\])?$/.test(shapeOf(childrenOf(node)[0]))) {
    return new KeyFileError(
      "bad_certificate",
      `${file}: this is a certificate request; give the certificate that your CA issued for it`,
    );
  }
  return undefined;
}

function sshKey(): KeyFileError {
  return new KeyFileError("bad_private_key", "this is an SSH key; give the private key of the TLS certificate");
}
