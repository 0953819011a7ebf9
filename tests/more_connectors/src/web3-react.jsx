import { initializeConnector, useWeb3React, Web3ReactProvider } from "@web3-react/core";
import { MetaMask } from "@web3-react/metamask";
import { Account, home, render } from "./shared.jsx";

const connectors = [initializeConnector((actions) => new MetaMask({ actions }))];

function App() {
  const { account, connector, provider } = useWeb3React();

  async function send(payment) {
    const sent = await provider.getSigner().sendTransaction(payment);
    return (await sent.wait()).status ? "success" : "reverted";
  }

  return (
    <>
      {!account && <button onClick={() => connector.activate(home.id)}>Connect wallet</button>}
      <Account address={account} sign={(message) => provider.getSigner().signMessage(message)} send={send} />
    </>
  );
}

render(
  <Web3ReactProvider connectors={connectors}>
    <App />
  </Web3ReactProvider>,
);
