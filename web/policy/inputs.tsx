// Files that change what is estimated. They are read here and sent nowhere.
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Traffic } from "../../schemas/estimate.ts";
import type { ColoSpec } from "../../schemas/fleet.ts";
import { Button } from "../controls/Button.tsx";
import { Dialog } from "../controls/Dialog.tsx";
import { Field, FileDrop, onSubmit } from "../controls/Form.tsx";
import { ErrorNotice } from "../controls/Notice.tsx";
import { loadFleetFile, loadTrafficFile } from "../fleet/files.ts";

export interface Plan {
  file: string;
  colos: ColoSpec[];
}

export function TrafficDialog({ onChange }: { onChange(traffic: Traffic | undefined): void }): ReactNode {
  const read = useMutation({ mutationFn: async (file: Blob) => onChange(await loadTrafficFile(file)) });
  return (
    <Dialog title="Traffic mix">
      {(close) => (
        <form
          className="stack"
          onSubmit={onSubmit((form) => read.mutate(new Blob([String(form.get("mix"))]), { onSuccess: close }))}
        >
          <Field
            label="Rows of a country code and a weight"
            hint="Only the ratios matter. The mix stays in this browser."
          >
            <textarea
              name="mix"
              rows={6}
              required
              wrap="off"
              spellCheck={false}
              placeholder={"US, 40\nDE, 25\nJP, 10"}
            />
          </Field>
          <FileDrop
            label="Or drop or choose a CSV file"
            onFiles={([file]) => file && read.mutate(file, { onSuccess: close })}
          />
          <ErrorNotice error={read.error} />
          <div className="row end">
            <Button
              onClick={() => {
                onChange(undefined);
                close();
              }}
            >
              Use population
            </Button>
            <Button type="submit" tone="primary" busy={read.isPending}>
              Use this mix
            </Button>
          </div>
        </form>
      )}
    </Dialog>
  );
}

export function PlanDialog({ onChange }: { onChange(plan: Plan): void }): ReactNode {
  const read = useMutation({
    mutationFn: async (file: File) => onChange({ file: file.name, colos: await loadFleetFile(file) }),
  });
  return (
    <Dialog title="Try another fleet">
      {(close) => (
        <div className="stack">
          <p className="muted">
            See what policies would do on a fleet that you plan. The file is CSV with{" "}
            <code>id, city, country, lat, lon</code>; further columns are labels. It stays in this browser and changes
            nothing.
          </p>
          <FileDrop
            label="Drop or choose a fleet file"
            onFiles={([file]) => file && read.mutate(file, { onSuccess: close })}
          />
          <ErrorNotice error={read.error} />
        </div>
      )}
    </Dialog>
  );
}
