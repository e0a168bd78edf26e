import type { ReactNode } from "react";
import type { Colo, ColoSpec } from "../../schemas/fleet.ts";
import { Field, textOf } from "../controls/Form.tsx";
import { formatLabels, parseLabels } from "./labels.ts";

export function ColoFields({ colo }: { colo?: Colo }): ReactNode {
  return (
    <>
      <div className="pair">
        <Field label="City">
          <input name="city" required maxLength={200} defaultValue={colo?.city} />
        </Field>
        <Field label="Country code">
          <input name="country" required maxLength={8} placeholder="DE" defaultValue={colo?.country} />
        </Field>
        <Field label="Latitude">
          <input name="lat" required type="number" step="any" min={-90} max={90} defaultValue={colo?.lat} />
        </Field>
        <Field label="Longitude">
          <input name="lon" required type="number" step="any" min={-180} max={180} defaultValue={colo?.lon} />
        </Field>
      </div>
      <Field label="URL" hint="Where other colos reach it. A colo needs one before it can serve.">
        <input name="url" type="url" required={Boolean(colo?.url)} maxLength={200} defaultValue={colo?.url} />
      </Field>
      <Field label="Labels" hint="One to a line, such as “security: high” or “compliance: fips, iso27001”.">
        <textarea name="labels" rows={3} spellCheck={false} defaultValue={colo && formatLabels(colo.labels)} />
      </Field>
    </>
  );
}

export function coloFieldsOf(form: FormData): Omit<ColoSpec, "id" | "relay"> {
  return {
    city: textOf(form, "city"),
    country: textOf(form, "country"),
    lat: Number(form.get("lat")),
    lon: Number(form.get("lon")),
    url: textOf(form, "url") || undefined,
    labels: parseLabels(String(form.get("labels"))),
  };
}
