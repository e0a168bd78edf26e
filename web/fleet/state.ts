import type { Colo, ColoState } from "../../schemas/fleet.ts";
import type { Tone } from "../controls/Badge.tsx";
import type { Mark } from "../map/markers.ts";

export interface Condition {
  status: string;
  tone: Tone;
  mark: Mark;
}

export function isPresent({ state }: Colo): boolean {
  return state !== "revoked" && state !== "removed";
}

/** A row of a fleet file has no state, and counts as serving. */
export function isEnrolled({ state = "serving" }: { state?: ColoState }): boolean {
  return state === "serving" || state === "draining";
}

export function conditionOf(colo: Colo): Condition {
  if (!isEnrolled(colo)) {
    return { status: colo.state, tone: colo.state === "revoked" ? "danger" : "neutral", mark: "other" };
  }
  if (!colo.live) return { status: "offline", tone: "danger", mark: "down" };
  if (colo.state === "draining") return { status: "draining", tone: "warning", mark: "troubled" };
  return { status: "serving", tone: "good", mark: "holder" };
}
