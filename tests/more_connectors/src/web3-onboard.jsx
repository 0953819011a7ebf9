import Onboard from "@web3-onboard/core";
import injectedWallets from "@web3-onboard/injected-wallets";
import { useState } from "react";
import { createWalletClient, custom, publicActions } from "viem";
import { Account, home, render, rpcUrl } from "./shared.jsx";

const onboard = Onboard({
  wallets: [injectedWallets()],
  chains: [{ id: home.id, label: home.name, token: "ETH", rpcUrl }],
  appMetadata: { name: "web3-onboard page", description: "Signs and sends" },
  disableFontDownload: true,
});

function App() {
  const [[wallet], setWallets] = useState([]);
  const account = wallet?.accounts[0].address;
  const client = wallet && createWalletClient({ account, chain: home, transport: custom(wallet.provider) }).extend(publicActions);

  async function send(payment) {
    const hash = await client.sendTransaction(payment);
    return (await client.waitForTransactionReceipt({ hash })).status;
  }

  return (
    <>
      {!wallet && <button onClick={() => onboard.connectWallet().then(setWallets)}>Connect wallet</button>}
      <Account address={account} sign={(message) => client.signMessage({ message })} send={send} />
    </>
  );
}

render(<App />);
