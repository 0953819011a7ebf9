import { useState } from "react";
import { createRoot } from "react-dom/client";
import { getAddress, parseEther, recoverMessageAddress } from "viem";

const message = "Grüße from the page";
const payment = { to: "0x000000000000000000000000000000000000dEaD", value: parseEther("1") };

export const rpcUrl = new URLSearchParams(location.search).get("rpc");
export const home = {
  id: 31337,
  name: "Home",
  nativeCurrency: { name: "Ether", symbol: "ETH", decimals: 18 },
  rpcUrls: { default: { http: [rpcUrl] } },
};

export const render = (app) => createRoot(document.querySelector("#app")).render(app);

/** `sign(message)` gives the signature, and `send(payment)` the status of the receipt. */
export function Account({ address, sign, send }) {
  const [outcome, setOutcome] = useState({});
  const signer = async () => `signed by ${await recoverMessageAddress({ message, signature: await sign(message) })}`;
  const show = (work) =>
    work.then(
      (result) => setOutcome({ result }),
      (error) => setOutcome({ error: error.message }),
    );
  return (
    <>
      {address && <button onClick={() => show(signer())}>Sign</button>}
      {address && <button onClick={() => show(send(payment))}>Send</button>}
      <p id="account">{address && getAddress(address)}</p>
      <p id="result">{outcome.result}</p>
      <p id="error">{outcome.error}</p>
    </>
  );
}
