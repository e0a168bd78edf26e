export type KeyFileErrorCode =
  "bad_certificate" | "no_leaf" | "bad_private_key" | "key_mismatch" | "password_needed" | "wrong_password";

/** A fault in the user's files. The message names the file and the cause, and never quotes key bytes. */
export class KeyFileError extends Error {
  override name = "KeyFileError";
  readonly code: KeyFileErrorCode;

  constructor(code: KeyFileErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

/**
 * Runs a step over one file and puts the file's name on what it throws.
 * A library's own error is replaced rather than wrapped, because it may quote its input.
 */
export async function inFile<T>(file: string, otherwise: KeyFileError, step: () => T | Promise<T>): Promise<T> {
  try {
    return await step();
  } catch (error) {
    const cause = error instanceof KeyFileError ? error : otherwise;
    throw new KeyFileError(cause.code, `${file}: ${cause.message}`);
  }
}
