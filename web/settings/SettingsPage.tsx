import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { Settings } from "../../schemas/settings.ts";
import { Button, CopyButton } from "../controls/Button.tsx";
import { Checkbox, Field, onSubmit, textOf } from "../controls/Form.tsx";
import { fresh, Loaded } from "../controls/Loaded.tsx";
import { ErrorNotice, Notice } from "../controls/Notice.tsx";
import { Card, Page } from "../controls/Page.tsx";
import { refreshAll, useMissingRole, useSettings, useStatus } from "../session/queries.ts";
import { api } from "../session/session.ts";

export default function SettingsPage(): ReactNode {
  return (
    <Page title="Settings" lead="These apply to every zone.">
      <div className="columns">
        <Loaded query={fresh(useSettings())}>{(settings) => <SettingsForm loaded={settings} />}</Loaded>
        <Card title="Control's signing key">
          <p className="muted">
            Colos pin this Ed25519 key when they enrol. Give it to an auditor for <code>geokey audit verify</code>.
          </p>
          <Loaded query={useStatus()}>
            {({ signing_key }) => (
              <>
                <p className="secret">{signing_key}</p>
                <div className="row">
                  <CopyButton text={signing_key} what="key" />
                </div>
              </>
            )}
          </Loaded>
        </Card>
      </div>
    </Page>
  );
}

function SettingsForm({ loaded }: { loaded: Settings }): ReactNode {
  const missingRole = useMissingRole("admin");
  // What the form last showed. Sending only what differs from it keeps another admin's change.
  const [settings, setSettings] = useState(loaded);
  const save = useMutation({
    mutationFn: async (form: FormData) => {
      const typed = settingsOf(form);
      const changed = Object.entries(typed).filter(([name, value]) => value !== settings[name as keyof Settings]);
      await api().updateSettings(Object.fromEntries(changed));
      setSettings(typed);
    },
    onSuccess: refreshAll,
  });
  return (
    <form className="card stack" onSubmit={onSubmit(save.mutate)} onChange={save.reset}>
      <Field label="Minimum holders" hint="A policy can be chosen only if this many colos in service satisfy it.">
        <input name="min-holders" type="number" min={1} max={1000} required defaultValue={settings["min-holders"]} />
      </Field>
      <Field label="Control's country" hint="Control can open every key, so previews and reports say where it is.">
        <input
          name="control-country"
          maxLength={8}
          placeholder="Not declared"
          defaultValue={settings["control-country"] ?? ""}
        />
      </Field>
      <Field label="Rotate the master key every (days)" hint="Leave it empty to rotate only on command.">
        <input
          name="rotate-every-days"
          type="number"
          step="any"
          min={0}
          max={3650}
          defaultValue={settings["rotate-every-days"] ?? ""}
        />
      </Field>
      <Field label="Renewal grace (minutes)" hint="How long a key keeps signing after a renewal replaces it.">
        <input
          name="renewal-grace-minutes"
          type="number"
          step="any"
          min={0}
          max={43_200}
          required
          defaultValue={settings["renewal-grace-minutes"]}
        />
      </Field>
      <Checkbox name="plaintext-uploads" defaultChecked={settings["plaintext-uploads"]}>
        Let the Cloudflare-compatible endpoint take private keys in the clear. Control seals them in memory. The console
        and the CLI always seal first.
      </Checkbox>
      <ErrorNotice error={save.error} />
      {save.isSuccess && <Notice tone="good" title="Saved" />}
      <div className="row">
        <Button type="submit" tone="primary" busy={save.isPending} blockedBy={missingRole}>
          Save settings
        </Button>
      </div>
    </form>
  );
}

function settingsOf(form: FormData): Settings {
  const days = textOf(form, "rotate-every-days");
  return {
    "min-holders": Number(form.get("min-holders")),
    "control-country": textOf(form, "control-country") || null,
    "rotate-every-days": days ? Number(days) : null,
    "renewal-grace-minutes": Number(form.get("renewal-grace-minutes")),
    "plaintext-uploads": form.has("plaintext-uploads"),
  };
}
