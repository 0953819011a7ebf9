import { fileURLToPath } from "node:url";

/** @type {import("next").NextConfig} */
export default {
  // Otherwise Next guesses the root from any lock file further up the tree.
  turbopack: { root: fileURLToPath(new URL(".", import.meta.url)) },
  // Everything is served on loopback, where compressing only costs CPU.
  compress: false,
  // So that a finding can name the line that threw.
  productionBrowserSourceMaps: true,
};
