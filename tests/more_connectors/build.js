import { rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const PAGES = ["connectkit", "web3-onboard", "web3-react", "thirdweb"];

await rm("dist", { recursive: true, force: true });
await build({
  entryPoints: PAGES.map((name) => `src/${name}.jsx`),
  outdir: "dist",
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  jsx: "automatic",
  define: { global: "globalThis" },
  // Optional peers of connectors that these pages do not use.
  external: ["@x402/*", "@solana/*"],
  logLevel: "error",
});
for (const name of PAGES) {
  const html = `<!doctype html><meta charset="utf-8"><title>${name}</title>
<main id="app"></main><script type="module" src="${name}.js"></script>`;
  await writeFile(`dist/${name}.html`, html);
}
