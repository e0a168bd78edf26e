// A generation is staged, active, retiring, then destroyed. Nothing is wrapped under one that is retiring.
import type { GenerationState } from "../../../schemas/progress.ts";
import type { GenerationKeys } from "../../authority/authority.ts";
import type { ControlPlane } from "../control.ts";
import { type Actor, type Change, CONTROL_ITSELF } from "../store/change.ts";

export interface GenerationRow extends GenerationKeys {
  state: GenerationState;
  created_at: number;
  awaits: number | null;
}

/** Newest first. Every enrolled colo has a colo key for each of these. */
export function liveGenerations(control: ControlPlane): GenerationRow[] {
  return control.db.all("SELECT * FROM generations WHERE state != 'destroyed' ORDER BY generation DESC");
}

/** Newest first. Every open policy key is wrapped under each of these. */
export function openGenerations(control: ControlPlane): GenerationRow[] {
  return liveGenerations(control).filter(({ state }) => state !== "retiring");
}

export function nextGeneration(control: ControlPlane): number {
  return (control.db.value<number>("SELECT max(generation) FROM generations") ?? 0) + 1;
}

export async function createGeneration(control: ControlPlane, actor: Actor, state: "staged" | "active"): Promise<void> {
  const keys = await control.authority.newGeneration(nextGeneration(control));
  control.commit(actor, state === "staged" ? "generation.stage" : "generation.start", (change) => {
    control.db.put<GenerationRow>("generations", { ...keys, state, created_at: change.time, awaits: null });
    change.details.generation = keys.generation;
  });
}

/** There is none at first and after a revocation, when the new one cannot wait to be acknowledged. */
export async function ensureActiveGeneration(control: ControlPlane): Promise<boolean> {
  if (control.db.exists("generations WHERE state = 'active'")) return false;
  await createGeneration(control, CONTROL_ITSELF, "active");
  return true;
}

export function retireOpenGenerations(control: ControlPlane, change: Change): void {
  change.details.generations_retired = openGenerations(control).map(({ generation }) => generation);
  control.db.run("UPDATE generations SET state = 'retiring', awaits = NULL WHERE state IN ('staged', 'active')");
}
