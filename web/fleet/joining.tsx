import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Input, Output } from "../../schemas/api.ts";
import type { Colo } from "../../schemas/fleet.ts";
import { CopyButton, DownloadButton } from "../controls/Button.tsx";
import { Checkbox, Field, FileDrop, textOf } from "../controls/Form.tsx";
import { count, timestamp } from "../controls/format.ts";
import { ErrorNotice, Notice } from "../controls/Notice.tsx";
import { useFleet } from "../session/queries.ts";
import { api } from "../session/session.ts";
import { ColoFields, coloFieldsOf } from "./ColoFields.tsx";
import { FleetChange } from "./changes.tsx";
import { loadFleetFile } from "./files.ts";

export function AddColo(): ReactNode {
  return (
    <Join
      title="Add a colo"
      confirm="Add colo"
      fields={
        <>
          <Field label="Id" hint="Up to 32 letters, digits, _ or -. Often an airport code.">
            <input name="id" required maxLength={32} placeholder="FRA" />
          </Field>
          <ColoFields />
          <Checkbox name="relay">It is a relay: it has no fixed location, and opens only unrestricted keys</Checkbox>
        </>
      }
      colosOf={(form) => [{ id: textOf(form, "id"), relay: form.has("relay"), ...coloFieldsOf(form) }]}
    />
  );
}

export function InviteAgain({ colo: { id, city, country, lat, lon, url, relay, labels } }: { colo: Colo }): ReactNode {
  return (
    <Join
      title={`Invite ${id} again`}
      confirm="Make a new token"
      colosOf={() => [{ id, city, country, lat, lon, url, relay, labels }]}
    />
  );
}

export function ImportFleet(): ReactNode {
  const file = useMutation({ mutationFn: loadFleetFile });
  return (
    <Join
      title="Import a fleet file"
      confirm="Add colos"
      fields={
        <>
          <p className="muted">
            CSV with <code>id, city, country, lat, lon</code> and perhaps <code>url</code>. Further columns are labels.
          </p>
          <FileDrop label="Drop or choose a fleet file" onFiles={([chosen]) => chosen && file.mutate(chosen)} />
          <ErrorNotice error={file.error} />
          {file.isSuccess && (
            <Notice tone="good" title={`${file.variables.name} has ${count(file.data.length, "colo")}`} />
          )}
        </>
      }
      colosOf={() => {
        if (!file.data) throw new Error("Choose a fleet file first.");
        return file.data;
      }}
    />
  );
}

function Join({
  colosOf,
  ...change
}: {
  title: string;
  confirm: string;
  fields?: ReactNode;
  colosOf(form: FormData): Input<"addColos">["colos"];
}): ReactNode {
  return (
    <FleetChange
      {...change}
      send={(dry_run, form) => api().addColos({ colos: colosOf(form), dry_run })}
      outcome={({ invitations }) => <Invitations invitations={invitations} />}
    />
  );
}

function Invitations({ invitations }: Pick<Output<"addColos">, "invitations">): ReactNode {
  const colos = useFleet(2000).data?.colos ?? [];
  const serving = new Set(colos.filter(({ state }) => state === "serving").map(({ id }) => id));
  const enrolled = invitations.filter(({ id }) => serving.has(id)).length;
  const [first] = invitations;
  if (!first) return <Notice title="Every one of these colos has already enrolled" />;
  return (
    <>
      <Notice tone="good" title={`Save the enrolment ${invitations.length > 1 ? "tokens" : "token"} now`}>
        Each is shown only this once, and is good for one colo until {timestamp(first.expires_at)}.
      </Notice>
      <div className="row">
        {invitations.length === 1 ? (
          <>
            <CopyButton text={first.token} what="token" />
            <DownloadButton file={`${first.id}.token`} content={() => `${first.token}\n`}>
              Download token
            </DownloadButton>
          </>
        ) : (
          <DownloadButton file="enrolment-tokens.json" content={() => JSON.stringify(invitations, null, 2)}>
            Download {invitations.length} tokens
          </DownloadButton>
        )}
      </div>
      <p>Then, on the colo's own machine:</p>
      <p className="secret">
        geokey colo serve --state DIR --api {location.origin} --token-file {first.id}.token --listen HOST:PORT
      </p>
      <label className="field">
        {enrolled} of {count(invitations.length, "colo")} enrolled
        <progress max={invitations.length} value={enrolled} />
      </label>
    </>
  );
}
