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

/** Gives these colos a moment to store all that is published so far. */
export function awaitColos({ presence, head }: ControlPlane, colos: string[]): Promise<void> {
  const isOver = (): boolean => colos.every((id) => presence.hasReached(id, head) || !presence.isLive(id));
  return presence.until(isOver, ACKNOWLEDGEMENT_WAIT_MS);
}

/** Gives live colos a moment to store all that is published so far, and names every colo that has not. */
export async function awaitAcknowledgement(control: ControlPlane): Promise<string[]> {
  const { head } = control;
  await awaitColos(control, behind(control, head));
  return behind(control, head);
}
