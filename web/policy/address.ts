import { useEffect, useState } from "react";
import { useSearch } from "wouter";

/** A policy's text, or null for everywhere. */
export type Policy = string | null;

const WRITE_AFTER_MS = 250;

/** `policy=TEXT`, or `policy-everywhere`: no text that anyone could type or lose means everywhere. */
export function policyQuery(policy: Policy | undefined, name = "policy", base = ""): URLSearchParams {
  const query = new URLSearchParams(base);
  query.delete(name);
  query.delete(`${name}-everywhere`);
  if (policy === null) query.set(`${name}-everywhere`, "yes");
  else if (policy !== undefined) query.set(name, policy);
  return query;
}

/** A policy that lives in the address. The address trails the keystrokes, because browsers limit how often it may change. */
export function useAddressPolicy(name = "policy"): [Policy | undefined, (policy: Policy | undefined) => void] {
  const query = new URLSearchParams(useSearch() && location.search);
  const addressed = query.get(name) ?? (query.get(`${name}-everywhere`) === "yes" ? null : undefined);
  const [typed, setTyped] = useState<{ policy: Policy | undefined }>();

  useEffect(() => {
    if (!typed) return;
    const timer = setTimeout(() => {
      const search = policyQuery(typed.policy, name, location.search).toString();
      history.replaceState(null, "", location.pathname + (search && `?${search}`));
      setTyped((latest) => (latest === typed ? undefined : latest));
    }, WRITE_AFTER_MS);
    return () => clearTimeout(timer);
  }, [typed, name]);

  return [typed ? typed.policy : addressed, (policy) => setTyped({ policy })];
}
