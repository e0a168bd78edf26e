import { COEFFICIENTS } from "./coefficients.ts";
import { buildModel, type Located, locate, type Place } from "./model.ts";

export type { Place } from "./model.ts";

const located = new WeakMap<Place, Located>();
let model: ReturnType<typeof buildModel> | undefined;

/** The expected round trip in milliseconds. It is quickest on objects that it has seen, which must not have moved. */
export function modelledRtt(a: Place, b: Place): number {
  model ??= buildModel(COEFFICIENTS);
  return model(locateOnce(a), locateOnce(b));
}

function locateOnce(place: Place): Located {
  let found = located.get(place);
  if (!found) {
    found = locate(place);
    located.set(place, found);
  }
  return found;
}
