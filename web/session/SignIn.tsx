import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button } from "../controls/Button.tsx";
import { Field, onSubmit, textOf } from "../controls/Form.tsx";
import { ErrorNotice, Notice } from "../controls/Notice.tsx";
import { signInWithToken } from "./session.ts";

export function SignIn({ linkError }: { linkError: Error | null }): ReactNode {
  const signIn = useMutation({ mutationFn: signInWithToken });
  return (
    <main className="sign-in">
      <title>Sign in · geokey</title>
      <form className="card stack" onSubmit={onSubmit((form) => signIn.mutate(textOf(form, "token")))}>
        <img src="/icon.svg" alt="" width="36" height="36" />
        <h1>Sign in to geokey</h1>
        <p className="muted">
          Open the link that <code>geokey dev</code> printed, or paste a read, write or admin token.
        </p>
        {linkError && signIn.isIdle && (
          <Notice tone="danger" title="That link did not sign you in">
            A link works once, and only for a short time. {linkError.message}
          </Notice>
        )}
        <Field label="Token" hint="It is exchanged for a twelve-hour session in this tab, and is not stored.">
          <input name="token" type="password" autoComplete="off" required />
        </Field>
        <ErrorNotice error={signIn.error} />
        <Button type="submit" tone="primary" busy={signIn.isPending}>
          Sign in
        </Button>
      </form>
    </main>
  );
}
