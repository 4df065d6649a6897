// The `util` package ships no types. These members are only passed on.
declare module "util/util.js" {
  const util: Record<string, unknown>;
  export default util;
}
