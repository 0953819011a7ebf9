import { mkdir, rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const PAGES = { viem: "js", clients: "js", ethers: "js", web3: "js", wagmi: "jsx", rainbowkit: "jsx", hydration: "jsx" };

await rm("dist", { recursive: true, force: true });
await mkdir("dist");
await build({
  entryPoints: Object.entries(PAGES).map(([name, extension]) => `src/${name}.${extension}`),
  outdir: "dist",
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  jsx: "automatic",
  define: { global: "globalThis" },
  // Optional peers of connectors that these pages do not use.
  external: ["@x402/*", "@metamask/connect-evm", "@solana/*", "accounts"],
  logLevel: "error",
});
for (const name of Object.keys(PAGES)) {
  const style = name === "rainbowkit" ? `<link rel="stylesheet" href="${name}.css">` : "";
  const html = `<!doctype html><meta charset="utf-8"><title>${name}</title>${style}
<main id="app"></main><script type="module" src="${name}.js"></script>`;
  await writeFile(`dist/${name}.html`, html);
}
