import { createThirdwebClient, defineChain, prepareTransaction, sendAndConfirmTransaction } from "thirdweb";
import { ConnectButton, ThirdwebProvider, useActiveAccount } from "thirdweb/react";
import { Account, home, render, rpcUrl } from "./shared.jsx";

const client = createThirdwebClient({ clientId: "0".repeat(32) });
const chain = defineChain({ id: home.id, name: home.name, nativeCurrency: home.nativeCurrency, rpc: rpcUrl });

function App() {
  const account = useActiveAccount();

  async function send(payment) {
    const transaction = prepareTransaction({ client, chain, ...payment });
    return (await sendAndConfirmTransaction({ account, transaction })).status;
  }

  return <Account address={account?.address} sign={(message) => account.signMessage({ message })} send={send} />;
}

render(
  <ThirdwebProvider>
    <ConnectButton client={client} chain={chain} />
    <App />
  </ThirdwebProvider>,
);
