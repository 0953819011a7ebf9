import { BrowserProvider, Contract, parseEther, toQuantity, verifyMessage } from "ethers";
import { buttons, show } from "./plain.js";
import { away, MESSAGE, RECIPIENT, token, TOKEN_ABI } from "./settings.js";

let provider, signer;

async function discover() {
  provider = await BrowserProvider.discover({ anyProvider: false, filter: ([first]) => first });
  show("chain", (await provider.getNetwork()).chainId);
}

buttons({
  async Connect() {
    await discover();
    signer = await provider.getSigner();
    show("account", signer.address);
  },
  Sign: async () => `signed by ${verifyMessage(MESSAGE, await signer.signMessage(MESSAGE))}`,
  async Send() {
    const sent = await signer.sendTransaction({ to: RECIPIENT, value: parseEther("1") });
    return (await sent.wait()).status ? "success" : "reverted";
  },
  async Overdraw() {
    const { revert } = await new Contract(token, TOKEN_ABI, signer).transfer.staticCall(RECIPIENT, 5n).catch((error) => error);
    return `${revert.name}(${revert.args})`;
  },
  async Switch() {
    await provider.send("wallet_switchEthereumChain", [{ chainId: toQuantity(away.id) }]);
    await discover();
  },
  Disconnect: () => provider.send("wallet_revokePermissions", [{ eth_accounts: {} }]),
});
