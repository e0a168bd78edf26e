import type { ReactNode } from "react";
import type { Colo } from "../../schemas/fleet.ts";
import type { FleetEffect } from "../../schemas/progress.ts";
import { type Change, ChangeDialog } from "../controls/ChangeDialog.tsx";
import { Field, textOf } from "../controls/Form.tsx";
import { countryName } from "../controls/format.ts";
import { api } from "../session/session.ts";
import { ColoFields, coloFieldsOf } from "./ColoFields.tsx";
import { EffectOutcome, EffectPreview } from "./Effect.tsx";
import { labelChange } from "./labels.ts";

const REVOKING =
  "For an emergency. Peers refuse a revoked colo, every policy key that it could open is replaced, and sign tokens that could enter there are disabled. It cannot be undone.";

/** Sends the same request twice: as a dry run for the preview, then for real. */
export function FleetChange<Effect extends FleetEffect>({
  send,
  done,
  ...change
}: Omit<Change<Effect, Effect>, "preview" | "apply"> & {
  send(dry_run: boolean, form: FormData): Promise<Effect>;
  done?: string;
}): ReactNode {
  return (
    <ChangeDialog<Effect, Effect>
      preview={{ load: (form) => send(true, form), show: (effect) => <EffectPreview effect={effect} /> }}
      apply={(form) => send(false, form)}
      outcome={(effect) => <EffectOutcome done={done ?? "Done"} effect={effect} />}
      {...change}
    />
  );
}

export function EditColo({ colo }: { colo: Colo }): ReactNode {
  return (
    <FleetChange
      title={`Edit ${colo.id}`}
      confirm="Apply changes"
      done={`${colo.id} is changed`}
      fields={<ColoFields colo={colo} />}
      send={(dry_run, form) => {
        const fields = coloFieldsOf(form);
        return api().updateColo({ id: colo.id, ...fields, labels: labelChange(colo.labels, fields.labels), dry_run });
      }}
    >
      <p className="muted">Changing a value that policies can test replaces keys, as a revocation does.</p>
    </FleetChange>
  );
}

export function DrainColo({ colo: { id, state } }: { colo: Colo }): ReactNode {
  const draining = state !== "draining";
  return (
    <FleetChange
      title={draining ? `Drain ${id}` : `Return ${id} to service`}
      confirm={draining ? "Drain" : "Return to service"}
      done={`${id} is ${draining ? "draining" : "in service"}`}
      send={(dry_run) => api().updateColo({ id, draining, dry_run })}
    >
      <p className="muted">
        A draining colo keeps its keys and still signs, but takes no forwards and is not counted as a holder.
      </p>
    </FleetChange>
  );
}

export function RemoveColo({ colo: { id } }: { colo: Colo }): ReactNode {
  return (
    <FleetChange
      title={`Remove ${id}`}
      confirm={`Remove ${id}`}
      done={`${id} is removed`}
      danger
      send={(dry_run) => api().removeColo({ id, dry_run })}
    >
      <p className="muted">The policy keys that it held are replaced, and its id is never used again.</p>
    </FleetChange>
  );
}

export function RevokeColo({ colo: { id } }: { colo: Colo }): ReactNode {
  return (
    <FleetChange
      title={`Revoke ${id}`}
      confirm={`Revoke ${id}`}
      done={`${id} is revoked`}
      danger
      send={(dry_run) => api().revokeColos({ colos: [id], dry_run })}
    >
      <p className="muted">{REVOKING}</p>
    </FleetChange>
  );
}

export function RevokeCountry({ countries }: { countries: string[] }): ReactNode {
  return (
    <FleetChange
      title="Revoke every colo in a country"
      confirm="Revoke these colos"
      done="The colos are revoked"
      danger
      fields={
        <Field label="Country" hint="Its territories are included.">
          <select name="country" required>
            <option value="">Choose…</option>
            {countries
              .toSorted((a, b) => countryName(a).localeCompare(countryName(b)))
              .map((code) => (
                <option key={code} value={code}>
                  {countryName(code)}
                </option>
              ))}
          </select>
        </Field>
      }
      send={(dry_run, form) => api().revokeColos({ country: textOf(form, "country"), dry_run })}
    >
      <p className="muted">{REVOKING}</p>
    </FleetChange>
  );
}
