import { ERROR_STATUS, type ErrorBody, type ErrorCode } from "../../schemas/errors.ts";

type Location = Omit<ErrorBody["error"], "code" | "message">;

/** A request that control declines. Its message goes to the caller, so it never holds a secret. */
export class Refusal extends Error {
  override name = "Refusal";
  readonly code: ErrorCode;
  readonly location: Location;

  constructor(code: ErrorCode, message: string, location: Location = {}) {
    super(message);
    this.code = code;
    this.location = location;
  }

  get status(): number {
    return ERROR_STATUS[this.code];
  }
}

export function notFound(what: string): never {
  throw new Refusal("not_found", `there is no ${what}`);
}
