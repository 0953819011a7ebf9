import { createConfig, http, useConnect, useConnection } from "wagmi";
import { metaMask } from "wagmi/connectors";
import { away, home } from "./chains.js";
import { describe, render } from "./render.jsx";

// wagmi overwrites the connector's `analytics` option, so a page cannot switch them off.
const config = createConfig({
  chains: [home, away],
  connectors: [metaMask({ dapp: { name: "MetaMask page", url: location.origin } })],
  transports: { [home.id]: http(), [away.id]: http() },
});

function ConnectButton() {
  const { mutate: connect, error } = useConnect();
  if (useConnection().isConnected) return null;
  return (
    <>
      <button onClick={() => connect({ connector: config.connectors[0] })}>Connect MetaMask</button>
      <p id="refusal">{error && describe(error)}</p>
    </>
  );
}

render(config, <ConnectButton />);
