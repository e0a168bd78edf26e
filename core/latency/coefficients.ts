import type { Coefficients } from "./model.ts";

export const COEFFICIENTS: Coefficients = {
  sameCityMs: 1.5,
  accessMs: 4,
  accessKm: 200,
  landMsPerKm: 0.0135,
  linkMsPerKm: 0.0105,
  factors: {},
};
