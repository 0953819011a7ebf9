// HTML as a server would render it, which React adopts only when `hydrate()` is called.
import { useState } from "react";
import { hydrateRoot } from "react-dom/client";
import { renderToString } from "react-dom/server";

function Order() {
  const [size, setSize] = useState("");
  const [account, setAccount] = useState();
  const [placed, setPlaced] = useState();
  const connect = async () => setAccount((await ethereum.request({ method: "eth_requestAccounts" }))[0]);
  return (
    <>
      {account ? <p id="account">{account}</p> : <button onClick={connect}>Connect wallet</button>}
      <input aria-label="Size" value={size} onChange={(event) => setSize(event.target.value)} />
      <button onClick={() => setPlaced(`size: ${size}`)}>Place order</button>
      <output>{placed}</output>
    </>
  );
}

const app = document.querySelector("#app");
app.innerHTML = renderToString(<Order />);
window.hydrate = () => void hydrateRoot(app, <Order />);
