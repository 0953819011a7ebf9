import { Web3 } from "web3";
import { buttons, show } from "./plain.js";
import { away, MESSAGE, RECIPIENT } from "./settings.js";

const web3 = new Web3(ethereum);
const ask = (method, options) => web3.requestManager.send({ method, params: [options] });
let account;

buttons({
  async Connect() {
    [account] = await web3.eth.requestAccounts();
    show("account", web3.utils.toChecksumAddress(account));
    show("chain", await web3.eth.getChainId());
  },
  async Sign() {
    const signature = await web3.eth.personal.sign(MESSAGE, account, "");
    return `signed by ${web3.eth.accounts.recover(MESSAGE, signature)}`;
  },
  async Send() {
    const receipt = await web3.eth.sendTransaction({ from: account, to: RECIPIENT, value: web3.utils.toWei(1, "ether") });
    return receipt.status ? "success" : "reverted";
  },
  async Switch() {
    await ask("wallet_switchEthereumChain", { chainId: web3.utils.toHex(away.id) });
    show("chain", await web3.eth.getChainId());
  },
  Disconnect: () => ask("wallet_revokePermissions", { eth_accounts: {} }),
});
