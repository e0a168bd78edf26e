// node-forge's single files have no types of their own. Each adds its cipher to the object that forge.js exports.
declare module "node-forge/lib/forge.js" {
  import forge from "node-forge";
  export default forge;
}
declare module "node-forge/lib/des.js";
declare module "node-forge/lib/rc2.js";
