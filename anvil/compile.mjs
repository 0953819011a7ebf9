// Compiles contracts/*.sol into out/<Name>.json, in the shape of Foundry's artifacts.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import solc from "solc";

const sourceDir = fileURLToPath(new URL("contracts", import.meta.url));
const outDir = fileURLToPath(new URL("out", import.meta.url));

const sources = Object.fromEntries(
  readdirSync(sourceDir)
    .filter((file) => file.endsWith(".sol"))
    .map((file) => [file, { content: readFileSync(join(sourceDir, file), "utf8") }]),
);
const settings = {
  // solc's default target can be newer than the chain that anvil forks.
  evmVersion: "shanghai",
  optimizer: { enabled: true, runs: 200 },
  outputSelection: { "*": { "*": ["abi", "evm.bytecode.object", "evm.deployedBytecode.object"] } },
};

const { contracts, errors = [] } = JSON.parse(
  solc.compile(JSON.stringify({ language: "Solidity", sources, settings })),
);
for (const { formattedMessage } of errors) console.error(formattedMessage);
if (errors.some(({ severity }) => severity === "error")) process.exit(1);

rmSync(outDir, { recursive: true, force: true });
mkdirSync(outDir);
for (const [name, { abi, evm }] of Object.values(contracts).flatMap(Object.entries)) {
  const artifact = {
    abi,
    bytecode: { object: `0x${evm.bytecode.object}` },
    deployedBytecode: { object: `0x${evm.deployedBytecode.object}` },
  };
  writeFileSync(join(outDir, `${name}.json`), `${JSON.stringify(artifact, null, 2)}\n`);
  console.log(`out/${name}.json`);
}
