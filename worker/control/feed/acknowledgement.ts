import type { Position } from "../../../schemas/names.ts";
import type { ControlPlane } from "../control.ts";

const ACKNOWLEDGEMENT_WAIT_MS = 3000;

function behind(control: ControlPlane, position: Position): string[] {
  return control.inventory.enrolled.map(({ id }) => id).filter((id) => !control.presence.hasReached(id, position));
}

/** Offline colos hold nothing up: they catch up in the feed's order when they return. */
export function liveColosBehind(control: ControlPlane, number: number): string[] {
  return behind(control, { epoch: control.head.epoch, number }).filter((id) => control.presence.isLive(id));
}

/** Gives live colos a moment to store all that is published so far, and names every colo that has not. */
export async function awaitAcknowledgement(control: ControlPlane): Promise<string[]> {
  const { head } = control;
  await control.presence.until(() => liveColosBehind(control, head.number).length === 0, ACKNOWLEDGEMENT_WAIT_MS);
  return behind(control, head);
}
