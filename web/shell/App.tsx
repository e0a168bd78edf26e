import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { DialogHost } from "../controls/Dialog.tsx";
import { Loaded, Loading } from "../controls/Loaded.tsx";
import { queryClient, useCaller } from "../session/queries.ts";
import { SignIn } from "../session/SignIn.tsx";
import { signInWithCode, takeSignInCode, useSessionToken } from "../session/session.ts";
import { Alerts } from "./Alerts.tsx";
import { Header } from "./Header.tsx";
import { Routes } from "./Routes.tsx";

export function App(): ReactNode {
  const token = useSessionToken();
  const [linkRead, setLinkRead] = useState(false);
  const { mutate: followLink, isPending, error } = useMutation({ mutationFn: signInWithCode });

  useEffect(() => {
    const readLink = (): void => {
      const code = takeSignInCode();
      if (code) followLink(code);
      setLinkRead(true);
    };
    readLink();
    addEventListener("hashchange", readLink);
    return () => removeEventListener("hashchange", readLink);
  }, [followLink]);

  if (!linkRead || isPending) return <Loading />;
  return token ? <SignedIn key={token} /> : <SignIn linkError={error} />;
}

function SignedIn(): ReactNode {
  const caller = useCaller();
  // What one token could see is not shown to the next.
  useEffect(() => () => queryClient.getQueryCache().clear(), []);
  return (
    <DialogHost>
      <Header />
      <main id="main" tabIndex={-1}>
        <Alerts />
        <Loaded query={caller}>{() => <Routes />}</Loaded>
      </main>
    </DialogHost>
  );
}
