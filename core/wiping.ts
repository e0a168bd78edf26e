/** Zeroes the secret once `use` has returned or thrown. */
export function wiping<Result>(secret: Uint8Array, use: (secret: Uint8Array) => Result): Result {
  try {
    return use(secret);
  } finally {
    secret.fill(0);
  }
}
