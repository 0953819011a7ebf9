// Answers each line of {version, data} with eth-sig-util's digest, or null if it refuses.
import { createInterface } from "node:readline";
import { TypedDataUtils, typedSignatureHash } from "@metamask/eth-sig-util";

function digest({ version, data }) {
  try {
    return version === 1 ? typedSignatureHash(data).slice(2) : TypedDataUtils.eip712Hash(data, `V${version}`).toString("hex");
  } catch {
    return null;
  }
}

for await (const line of createInterface({ input: process.stdin })) console.log(JSON.stringify(digest(JSON.parse(line))));
