// Each main command, beside the calls that do the same job through the API.
import { generateIdentity, identityToRecipient } from "age-encryption";
import { writeBackup } from "../../cli/backup/write.ts";
import { everyItem } from "../../sdk/client.ts";
import { type InputFile, readKeyFiles } from "../../sdk/keyfiles/index.ts";
import { renewCertificate, uploadCertificate } from "../../sdk/upload.ts";
import { askToSign } from "../../tests/edge/client.ts";
import type { TestFleet } from "../../tests/support/fleet.ts";
import { type Issued, KEY_TYPES, openssl, type TestCa } from "../../tests/support/openssl.ts";

export const POLICIES = ["region: EU", "country: DE"] as const;
const PASSWORD = "benchmark";

/** One timed run takes either way, never both. */
export interface Ways {
  command: string[];
  api?(): Promise<unknown>;
}

/** Called before each run, for what the run uses up. */
export type Operation = () => Ways | Promise<Ways>;

export function uploads({ admin, zoneId: zone }: TestFleet, ca: TestCa): Record<string, Operation> {
  const passwordFile = ca.write(PASSWORD);
  const locking = (args: string): Buffer => openssl([...args.split(" "), "-passout", `pass:${PASSWORD}`]);
  const upload = (...contents: InputFile["content"][]): Ways => ({
    command: ["cert", "upload", ...contents.map((content) => ca.write(content))].concat(
      ["--policy", POLICIES[0]],
      ["--password-file", passwordFile],
    ),
    async api() {
      const files = contents.map((content) => ({ name: "file", content }));
      const { chain, key } = await readKeyFiles(files, { password: PASSWORD });
      return key && uploadCertificate(admin, { zone, policy: POLICIES[0], chain, key });
    },
  });
  const pem = ({ key, chain }: Issued): Ways => upload(key, chain);
  const issue = (options = {}): Issued => ca.issue(["upload.example"], options);
  const hosts = Array.from({ length: 1000 }, (_, index) => `host-${index}.upload.example`);
  return {
    ...Object.fromEntries(KEY_TYPES.map((keyType) => [`upload ${keyType}, PEM`, () => pem(issue({ keyType }))])),
    "upload DER"({ keyFile, chain } = issue()) {
      return upload(openssl(["pkey", "-in", keyFile, "-outform", "DER"]), chain);
    },
    "upload encrypted PEM": ({ keyFile, chain } = issue()) => upload(locking(`pkey -in ${keyFile} -aes256`), chain),
    "upload PKCS#12"({ keyFile, chainFile } = issue()) {
      return upload(locking(`pkcs12 -export -inkey ${keyFile} -in ${chainFile}`));
    },
    "upload 1,000 hostnames": () => pem(ca.issue(hosts)),
  };
}

export async function management(fleet: TestFleet, ca: TestCa): Promise<Record<string, Operation>> {
  const { admin, zoneId: zone } = fleet;
  const identity = await generateIdentity();
  const recipient = await identityToRecipient(identity);
  const backup = `${ca.directory}/backup.age`;
  const read = ({ key, chain }: Issued) => readKeyFiles([{ name: "file", content: key + chain }]);
  const stored = async () => {
    const { chain, key } = await read(ca.issue(["stored.example"]));
    if (!key) throw new Error("OpenSSL wrote no key");
    return uploadCertificate(admin, { zone, policy: POLICIES[0], chain, key });
  };
  const { id, key_id } = await stored();
  const signTokenFile = ca.write(fleet.signToken);
  return {
    list: () => ({
      command: ["cert", "list"],
      api: () => everyItem((page) => admin.listCertificates({ zone, ...page })),
    }),
    show: () => ({ command: ["cert", "show", id], api: () => admin.getCertificate({ zone, id }) }),
    async renew() {
      const [old, next] = [await stored(), ca.issue(["stored.example"])];
      return {
        command: ["cert", "renew", next.keyFile, next.chainFile, "--id", old.id],
        api: async () => renewCertificate(admin, old, await read(next)),
      };
    },
    async "set-policy"() {
      const { id, key_id } = await stored();
      return {
        command: ["cert", "set-policy", id, "--policy", POLICIES[1], "--yes"],
        api: () => admin.setPolicy({ zone, key_id, policy: POLICIES[1] }),
      };
    },
    async delete() {
      const { id } = await stored();
      return { command: ["cert", "delete", id, "--yes"], api: () => admin.deleteCertificate({ zone, id }) };
    },
    sign: () => ({
      command: ["sign", "--message", "hello", "--cert", id, "--colo", "NRT", "--sign-token-file", signTokenFile],
      async api() {
        const { status, text } = await askToSign(fleet.colo("NRT").url, fleet, { key_id });
        if (status !== 200) throw new Error(text);
      },
    }),
    "token create": () => ({
      command: ["token", "create", "--role", "read"],
      api: () => admin.createToken({ role: "read", zone }),
    }),
    "audit report": () => ({
      command: ["audit", "report"],
      api: () => everyItem((page) => admin.auditReport({ zone, ...page })),
    }),
    "audit export": () => ({ command: ["audit", "export"], api: () => everyItem(admin.listAudit) }),
    backup: () => ({
      command: ["backup", "--recipient", recipient, "--out", backup],
      api: () => writeBackup(admin, recipient, backup),
    }),
    restore: () => ({
      command: ["restore", backup, "--identity", ca.write(identity), "--state", `${ca.write("")}-state`],
    }),
    status: () => ({ command: ["status"], api: () => admin.status() }),
    doctor: () => ({ command: ["doctor"] }),
  };
}
