import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { KeyType } from "../../schemas/names.ts";

/** A key and its certificate, as PEM text and as files. */
export interface Issued {
  key: string;
  keyFile: string;
  certificate: string;
  certificateFile: string;
  /** The certificate and its issuers, without the root. */
  chain: string;
  chainFile: string;
  keyId: string;
}

export interface IssueOptions {
  keyType?: KeyType;
  /** Certify this key, as in a renewal, instead of a new one. */
  keyFile?: string;
  /** `null` makes it self-signed. The default is `intermediate`. */
  issuer?: Issued | null;
  /** Zero or less makes one that has just expired. */
  days?: number;
}

export const KEY_TYPES: KeyType[] = ["rsa", "p256", "p384", "p521", "ed25519"];

const GENPKEY = {
  rsa: ["RSA", "-pkeyopt", "rsa_keygen_bits:2048"],
  p256: ["EC", "-pkeyopt", "ec_paramgen_curve:P-256"],
  p384: ["EC", "-pkeyopt", "ec_paramgen_curve:P-384"],
  p521: ["EC", "-pkeyopt", "ec_paramgen_curve:P-521"],
  ed25519: ["ED25519"],
};

export function openssl(args: string[], input?: string | Uint8Array): Buffer {
  return execFileSync("openssl", args, { input, stdio: "pipe" });
}

/** A throwaway root and intermediate CA in a temporary folder, all made by OpenSSL. Call `remove` when done. */
export class TestCa {
  readonly directory = mkdtempSync(join(tmpdir(), "geokey-ca-"));
  #files = 0;
  readonly root = this.authority("Test Root", { issuer: null });
  readonly intermediate = this.authority("Test Intermediate", { issuer: this.root });

  /** A server certificate for DNS names or IP addresses; P-256 unless told. */
  issue(hosts: string[], options: IssueOptions = {}): Issued {
    return this.certify(`/CN=${hosts[0]?.slice(0, 64)}`, serverExtensions(hosts), options);
  }

  authority(name: string, options: IssueOptions = {}): Issued {
    const extensions = ["basicConstraints=critical,CA:TRUE", "keyUsage=keyCertSign"];
    return this.certify(`/O=Test CA/CN=${name}`, extensions, { days: 3650, ...options });
  }

  certify(subject: string, extensions: string[], options: IssueOptions = {}): Issued {
    const { keyType = "p256", keyFile = this.newKey(keyType), issuer = this.intermediate, days = 90 } = options;
    const request = openssl(["req", "-new", "-utf8", "-key", keyFile, "-subj", subject]);
    const signer = issuer ? signedBy(issuer) : ["-key", keyFile];
    const certificate = this.#sign(request, [
      ...signer,
      "-days",
      `${Math.max(days, 0)}`,
      "-extfile",
      this.write(extensions.join("\n")),
    ]);
    const chain = certificate + (issuer && issuer !== this.root ? issuer.chain : "");
    return {
      key: readFileSync(keyFile, "utf8"),
      keyFile,
      certificate,
      certificateFile: this.write(certificate),
      chain,
      chainFile: this.write(chain),
      keyId: createHash("sha256")
        .update(openssl(["pkey", "-in", keyFile, "-pubout", "-outform", "DER"]))
        .digest("hex"),
    };
  }

  /** Checks a certificate request as a CA would, and returns the chain for the hosts that it names. */
  signRequest(request: string): string {
    const args = [...signedBy(this.intermediate), "-days", "90", "-copy_extensions", "copy"];
    return this.#sign(request, args) + this.intermediate.chain;
  }

  /** Whether OpenSSL accepts a signature over `message` in a TLS scheme, such as `rsa_pss_rsae_sha256`. */
  verify(certificate: string, scheme: string, message: string | Uint8Array, signature: Uint8Array): boolean {
    const hash = /sha\d+$/.exec(scheme)?.[0];
    const { status } = spawnSync("openssl", [
      ...["pkeyutl", "-verify", "-rawin", "-certin", "-inkey", this.write(certificate)],
      ...["-in", this.write(message), "-sigfile", this.write(signature)],
      ...(hash ? ["-digest", hash] : []),
      ...(scheme.includes("pss") ? ["-pkeyopt", "rsa_padding_mode:pss", "-pkeyopt", "rsa_pss_saltlen:digest"] : []),
    ]);
    return status === 0;
  }

  /** Returns the path of a new PKCS#8 PEM file. */
  newKey(keyType: KeyType): string {
    return this.write(openssl(["genpkey", "-algorithm", ...GENPKEY[keyType]]));
  }

  /** Returns the path of a new file in the folder. */
  write(content: string | Uint8Array, name = `file-${this.#files++}`): string {
    const path = join(this.directory, name);
    writeFileSync(path, content, { mode: 0o600 });
    return path;
  }

  remove(): void {
    rmSync(this.directory, { recursive: true, force: true });
  }

  #sign(request: string | Uint8Array, args: string[]): string {
    return openssl(["x509", "-req", ...args], request).toString();
  }
}

function signedBy({ certificateFile, keyFile }: Issued): string[] {
  return ["-CA", certificateFile, "-CAkey", keyFile];
}

function serverExtensions(hosts: string[]): string[] {
  const names = hosts.map((host) => `${/^[\d.]+$|:/.test(host) ? "IP" : "DNS"}:${host}`);
  return [`subjectAltName=${names.join(",")}`, "basicConstraints=CA:FALSE", "extendedKeyUsage=serverAuth"];
}
