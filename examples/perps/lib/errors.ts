import { BaseError, ContractFunctionRevertedError, UserRejectedRequestError } from "viem";
import { formatPrice } from "./format";

export function isRejection(error: unknown): boolean {
  return causes(error).some((cause) => "code" in cause && cause.code === UserRejectedRequestError.code);
}

/** A sentence for the user about anything that a wallet, a contract or an API threw. */
export function describeError(error: unknown): string {
  if (isRejection(error)) return "You rejected the request in your wallet.";
  const reason = revertReason(error);
  if (reason) return `Transaction failed. ${reason}`;
  if (error instanceof BaseError) return `Request failed. ${error.details || error.shortMessage}`;
  return error instanceof Error ? error.message : "Request failed. Try again.";
}

/** Undefined unless the error carries revert data that the app's ABIs can decode. */
export function revertReason(error: unknown): string | undefined {
  const revert = causes(error).find((cause) => cause instanceof ContractFunctionRevertedError)?.data;
  switch (revert?.errorName) {
    case "SlippageExceeded": {
      const [price, limit] = revert.args as [bigint, bigint];
      return `The price moved to ${formatPrice(price)}, past your slippage limit of ${formatPrice(limit)}.`;
    }
    case "ERC20InsufficientAllowance":
      return "Your USDC approval is too low.";
    case "ERC20InsufficientBalance":
      return "Your USDC balance is too low.";
    case "InsufficientDeposit":
      return "That is more than you have in the vault.";
    case "InsufficientLiquidity":
      return "The vault cannot pay that much right now.";
    case "NoPosition":
      return "That position is no longer open.";
    case "UnknownOrder":
      return "That order is no longer open.";
    default:
      return undefined;
  }
}

function causes(error: unknown): object[] {
  if (typeof error !== "object" || error === null) return [];
  return [error, ...causes("cause" in error ? error.cause : undefined)];
}
