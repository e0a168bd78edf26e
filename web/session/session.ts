// The console is an ordinary API client. It keeps only a twelve-hour token, and only for this tab.
import { useSyncExternalStore } from "react";
import { type Client, createClient } from "../../sdk/client.ts";

const STORED = "geokey.session";
const listeners = new Set<() => void>();

export function api(): Client {
  return clientFor(sessionStorage.getItem(STORED) ?? "");
}

export function useSessionToken(): string | null {
  return useSyncExternalStore(subscribe, () => sessionStorage.getItem(STORED));
}

/** Takes the code out of the address bar, so that it reaches neither the history nor a copied link. */
export function takeSignInCode(): string | null {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (code) history.replaceState(null, "", location.pathname + location.search);
  return code;
}

export async function signInWithCode(code: string): Promise<void> {
  store((await clientFor(code).signIn()).token);
}

/** The pasted token is exchanged and forgotten, so signing out cannot delete it. */
export async function signInWithToken(token: string): Promise<void> {
  if (!/^[\w-]+$/.test(token)) throw new Error("A token has only letters, digits, _ and -. Paste it without quotes.");
  await signInWithCode((await clientFor(token).createSignInCode()).code);
}

export function signOut(): Promise<unknown> {
  return api().signOut().finally(forgetSession);
}

export function forgetSession(): void {
  store(null);
}

function clientFor(token: string): Client {
  return createClient({ api: location.origin, token });
}

function store(token: string | null): void {
  if (token === null) sessionStorage.removeItem(STORED);
  else sessionStorage.setItem(STORED, token);
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
