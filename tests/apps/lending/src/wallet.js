import { getAddress, toQuantity } from "ethers";
import { computed, ref } from "vue";
import { bug, chainId } from "./settings.js";

export const account = ref(null);
const walletChainId = ref(chainId);

export const onWrongChain = computed(
  () => Boolean(account.value) && walletChainId.value !== chainId && !bug("wrong-chain-unguarded"),
);
export const canSend = computed(() => Boolean(account.value) && !onWrongChain.value);

export async function askWallet(method, ...params) {
  if (!window.ethereum) throw new Error("No wallet was found in this browser.");
  return window.ethereum.request({ method, params });
}

function useAccounts([first]) {
  account.value = first ? getAddress(first) : null;
}

export async function connect(method = "eth_requestAccounts") {
  const accounts = await askWallet(method);
  walletChainId.value = Number(await askWallet("eth_chainId"));
  useAccounts(accounts);
}

export const switchChain = () => askWallet("wallet_switchEthereumChain", { chainId: toQuantity(chainId) });

export function followWallet() {
  if (!window.ethereum) return;
  window.ethereum.on("chainChanged", (id) => (walletChainId.value = Number(id)));
  if (!bug("account-change-ignored")) window.ethereum.on("accountsChanged", useAccounts);
  // A locked wallet leaves the page as it starts, offering to connect.
  connect("eth_accounts").catch(() => {});
}
