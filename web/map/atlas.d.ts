declare module "virtual:atlas" {
  /** SVG paths in the units of `projection.ts`. Land that no ISO code covers has the code "". */
  const countries: { code: string; path: string }[];
  export default countries;
}
