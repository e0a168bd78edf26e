import { expect } from "vitest";
import { type InputFile, KeyFileError, type ReadOptions, readKeyFiles } from "../../sdk/keyfiles/index.ts";
import { type Issued, openssl, type TestCa } from "../support/openssl.ts";

export type Files = Record<string, InputFile["content"]>;

export const PASSWORD = "pässword €1";
export const PASSOUT = ["-passout", `pass:${PASSWORD}`];

export function read(files: Files, options?: ReadOptions) {
  return readKeyFiles(
    Object.entries(files).map(([name, content]) => ({ name, content })),
    options,
  );
}

/** The error that the files must cause, as `code: message`. */
export async function refusal(files: Files, options?: ReadOptions) {
  const error = await read(files, options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(KeyFileError);
  expect(error.message).not.toMatch(/[A-Za-z\d+/]{24}/);
  return `${error.code}: ${error.message}`;
}

export function convertKey({ keyFile }: Issued, command: string, ...args: string[]) {
  return openssl([command, "-in", keyFile, ...args]);
}

export function pkcs12(ca: TestCa, { keyFile, chain }: Issued, ...args: string[]) {
  return openssl(["pkcs12", "-export", "-inkey", keyFile, "-in", ca.write(chain + ca.root.certificate), ...args]);
}

export function derOf(pem: string | Buffer) {
  return Buffer.from(pem.toString().replace(/-----.*-----/g, ""), "base64");
}
