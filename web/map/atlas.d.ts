declare module "virtual:atlas" {
  /** SVG paths in the units of `projection.ts`. Land that no ISO code covers has the code "". */
  const atlas: Record<"coarse" | "fine", { code: string; path: string }[]>;
  export default atlas;
}
