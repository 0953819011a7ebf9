// The parts of anvil/contracts that the app uses.
import { parseAbi } from "viem";

// Any call can surface an error from a contract further down, so every ABI carries them all.
const errors = [
  "error ERC20InsufficientAllowance(address spender, uint256 allowance, uint256 needed)",
  "error ERC20InsufficientBalance(address sender, uint256 balance, uint256 needed)",
  "error InsufficientDeposit(uint256 deposited, uint256 needed)",
  "error InsufficientLiquidity(uint256 available, uint256 needed)",
  "error NoPosition()",
  "error SlippageExceeded(uint256 price, uint256 acceptablePrice)",
  "error UnknownOrder(uint256 id)",
] as const;

export const usdcAbi = parseAbi([
  "function allowance(address owner, address spender) view returns (uint256)",
  "function approve(address spender, uint256 value) returns (bool)",
  "function balanceOf(address owner) view returns (uint256)",
  "function faucet()",
  ...errors,
]);

export const oracleAbi = parseAbi(["function price() view returns (uint256)"]);

export const vaultAbi = parseAbi([
  "function deposit(uint256 amount)",
  "function depositOf(address account) view returns (uint256)",
  "function totalAssets() view returns (uint256)",
  "function withdraw(uint256 amount)",
  ...errors,
]);

export const exchangeAbi = parseAbi([
  "struct LimitOrder { uint256 id; address trader; bool isLong; uint256 collateral; uint256 leverage; uint256 limitPrice; }",
  "struct Position { uint256 size; uint256 collateral; uint256 entryPrice; }",
  "function cancelLimitOrder(uint256 id)",
  "function closePosition(bool isLong, uint256 acceptablePrice)",
  "function getPosition(address trader, bool isLong) view returns (Position)",
  "function limitOrdersOf(address trader) view returns (LimitOrder[])",
  "function openPosition(bool isLong, uint256 collateral, uint256 leverage, uint256 acceptablePrice)",
  "function placeLimitOrder(bool isLong, uint256 collateral, uint256 leverage, uint256 limitPrice) returns (uint256)",
  ...errors,
]);

export const tradeEvents = parseAbi([
  "event PositionOpened(address indexed trader, bool isLong, uint256 size, uint256 price, uint256 collateral, uint256 fee)",
  "event PositionClosed(address indexed trader, bool isLong, uint256 size, uint256 price, int256 pnl, uint256 fee, uint256 payout)",
  "event PositionLiquidated(address indexed trader, bool isLong, uint256 size, uint256 price, uint256 collateral)",
]);
