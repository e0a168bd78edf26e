import { MutationCache, QueryCache, QueryClient, type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { Output, Zone } from "../../schemas/api.ts";
import type { Status } from "../../schemas/progress.ts";
import type { Settings } from "../../schemas/settings.ts";
import type { Token } from "../../schemas/tokens.ts";
import { ApiError, everyItem } from "../../sdk/client.ts";
import { api, forgetSession } from "./session.ts";

export type Fleet = Output<"getFleet">;
export type ConsoleRole = "read" | "write" | "admin";

function endExpiredSession(error: Error): void {
  if (error instanceof ApiError && error.code === "unauthenticated") forgetSession();
}

// `always`: control is often on loopback, where the browser's idea of being offline means nothing.
export const queryClient = new QueryClient({
  queryCache: new QueryCache({ onError: endExpiredSession }),
  mutationCache: new MutationCache({ onError: endExpiredSession }),
  defaultOptions: {
    queries: { networkMode: "always", retry: (failures, error) => failures < 1 && !(error instanceof ApiError) },
    // A finished mutation may hold a private key or a token, so it is not kept.
    mutations: { networkMode: "always", gcTime: 0 },
  },
});

export function refreshAll(): Promise<void> {
  return queryClient.invalidateQueries();
}

export function useStatus(): UseQueryResult<Status> {
  return useQuery({
    queryKey: ["status"],
    queryFn: () => api().status(),
    refetchInterval: (query) => (query.state.data?.settled === false ? 1000 : 5000),
  });
}

export const fleetQuery = { queryKey: ["fleet"], queryFn: () => api().getFleet(), refetchInterval: 30_000 };

export function useFleet(refetchInterval: number): UseQueryResult<Fleet> {
  return useQuery({ ...fleetQuery, refetchInterval });
}

export function useSettings(): UseQueryResult<Settings> {
  return useQuery({ queryKey: ["settings"], queryFn: () => api().getSettings() });
}

export function useZones(): UseQueryResult<Zone[]> {
  return useQuery({ queryKey: ["zones"], queryFn: () => everyItem((page) => api().listZones(page)) });
}

export function useCaller(): UseQueryResult<Token> {
  return useQuery({ queryKey: ["caller"], queryFn: () => api().whoami(), staleTime: Number.POSITIVE_INFINITY });
}

/** Why the signed-in token may not do something that takes this role, if it may not. */
export function useMissingRole(needed: ConsoleRole = "read"): string | undefined {
  const role = useCaller().data?.role;
  const allowed = needed === "read" || role === "admin" || role === needed;
  return allowed ? undefined : `This needs the ${needed} role, and you are signed in with ${role}.`;
}
