// Compiles the contracts and bundles the page into dist/.
import { cp, mkdir, readFile, writeFile } from "node:fs/promises";
import { build } from "esbuild";
import solc from "solc";
import { compileScript, parse } from "vue/compiler-sfc";

async function compileContracts() {
  const input = {
    language: "Solidity",
    sources: { "Market.sol": { content: await readFile("contracts/Market.sol", "utf8") } },
    settings: { outputSelection: { "*": { "*": ["abi", "evm.bytecode.object"] } } },
  };
  const { contracts, errors = [] } = JSON.parse(solc.compile(JSON.stringify(input)));
  if (errors.length) throw new Error(errors.map((error) => error.formattedMessage).join("\n"));
  for (const [name, { abi, evm }] of Object.entries(contracts["Market.sol"])) {
    await writeFile(`dist/${name}.json`, JSON.stringify({ abi, bytecode: evm.bytecode.object }));
  }
}

const vueFiles = {
  name: "vue",
  setup(bundler) {
    bundler.onLoad({ filter: /\.vue$/ }, async ({ path }) => {
      const { descriptor, errors } = parse(await readFile(path, "utf8"), { filename: path });
      if (errors.length) throw errors[0];
      return { contents: compileScript(descriptor, { id: path, inlineTemplate: true }).content };
    });
  },
};

await mkdir("dist", { recursive: true });
await cp("public", "dist", { recursive: true });
await compileContracts();
await build({
  entryPoints: ["src/main.js"],
  outdir: "dist",
  bundle: true,
  minify: true,
  plugins: [vueFiles],
  define: {
    __VUE_OPTIONS_API__: "false",
    __VUE_PROD_DEVTOOLS__: "false",
    __VUE_PROD_HYDRATION_MISMATCH_DETAILS__: "false",
  },
});
