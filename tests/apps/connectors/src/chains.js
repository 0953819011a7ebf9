const query = new URLSearchParams(location.search);

const chain = (id, name, url) => ({
  id,
  name,
  nativeCurrency: { name: "Ether", symbol: "ETH", decimals: 18 },
  rpcUrls: { default: { http: [url] } },
});

export const home = chain(31337, "Home", query.get("home"));
export const away = chain(31338, "Away", query.get("away"));
