// One colo: it follows control's feed, and signs or forwards.
import { type Colo, coloOf } from "./colo.ts";
import type { Env } from "./env.ts";
import { failure, messageOf } from "./errors.ts";
import { failureResponse } from "./http.ts";
import { route } from "./routes.ts";

export { Follower } from "./feed/follower.ts";

export default {
  fetch(request: Request, env: Env): Response | Promise<Response> {
    let colo: Colo;
    try {
      colo = coloOf(env);
    } catch (error) {
      return failureResponse(failure("enrolment_refused", `this colo's settings are wrong: ${messageOf(error)}`));
    }
    return route(colo, request);
  },
} satisfies ExportedHandler<Env>;
