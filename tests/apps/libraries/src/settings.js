const query = new URLSearchParams(location.search);

const chain = (id, name, url) => ({
  id,
  name,
  nativeCurrency: { name: "Ether", symbol: "ETH", decimals: 18 },
  rpcUrls: { default: { http: [url] } },
});

export const home = chain(31337, "Home", query.get("home"));
export const away = chain(31338, "Away", query.get("away"));
export const token = query.get("token");
export const RECIPIENT = "0x000000000000000000000000000000000000dEaD";
export const MESSAGE = "Grüße from the page";
export const TOKEN_ABI = [
  "function transfer(address to, uint256 value) returns (bool)",
  "error ERC20InsufficientBalance(address sender, uint256 balance, uint256 needed)",
];
