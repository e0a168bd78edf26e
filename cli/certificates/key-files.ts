import { KEY_FILE_LIMITS, KeyFileError, type KeyFiles, readKeyFiles } from "../../sdk/keyfiles/index.ts";
import { readInput, readText } from "../input.ts";
import { note } from "../output.ts";
import { askPassword, isInteractive } from "../prompts.ts";

const PASSWORD_ATTEMPTS = 3;
const MAX_PASSWORD_BYTES = 4096;

export async function loadKeyFiles(paths: string[], passwordFile?: string): Promise<KeyFiles> {
  const files = [];
  let bytes = 0;
  for (const name of paths) {
    const content = await readInput(name, KEY_FILE_LIMITS.bytes);
    files.push({ name, content });
    bytes += content.length;
    // `readKeyFiles` refuses these, so the rest need not be read.
    if (bytes > KEY_FILE_LIMITS.bytes) break;
  }
  // The first line alone, as OpenSSL reads it.
  let password = passwordFile && (await readText(passwordFile, MAX_PASSWORD_BYTES)).split(/\r?\n/)[0];
  for (let asked = 0; ; asked++) {
    try {
      return await readKeyFiles(files, { password });
    } catch (error) {
      const locked = error instanceof KeyFileError && ["password_needed", "wrong_password"].includes(error.code);
      if (!locked || passwordFile || asked === PASSWORD_ATTEMPTS) throw error;
      if (!isInteractive()) throw new KeyFileError(error.code, `${error.message}; give --password-file`);
      note(error.message);
      password = await askPassword("Password:");
    }
  }
}
