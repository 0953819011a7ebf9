import { useQueryClient } from "@tanstack/react-query";
import type { Abi, Address, ContractFunctionName, ContractFunctionParameters } from "viem";
import { simulateContract, waitForTransactionReceipt } from "viem/actions";
import { useConfig } from "wagmi";
import { writeContract } from "wagmi/actions";
import { isRejection, revertReason } from "@/lib/errors";
import { type ActionFlaws, useAction } from "./useAction";
import { useWallet } from "./useWallet";

type Call<abi extends Abi, name extends ContractFunctionName<abi, "nonpayable">> = ContractFunctionParameters<
  abi,
  "nonpayable",
  name
>;

interface AnyCall {
  address: Address;
  abi: Abi;
  functionName: string;
  args?: readonly unknown[];
}

export type Transaction = ReturnType<typeof useTransaction>;

/** Takes a contract call from the wallet's prompt to refreshed figures. */
export function useTransaction(flaws: ActionFlaws & { ignoresFailure?: boolean } = {}) {
  const config = useConfig();
  const queries = useQueryClient();
  const { address: account, isReady, requiredChainId } = useWallet();
  const { run, isBusy, status, dismiss } = useAction(flaws);

  /** Resolves to whether the call was mined without reverting. */
  function send<const abi extends Abi, name extends ContractFunctionName<abi, "nonpayable">>(
    call: Call<abi, name>,
    success: string,
  ): Promise<boolean> {
    return run(async (progress) => {
      try {
        await mine(call as AnyCall, progress);
      } catch (error) {
        if (isRejection(error)) throw error;
        if (!flaws.ignoresFailure) throw await withRevertReason(error, call as AnyCall);
      } finally {
        // No outcome appears beside old figures, and a retry after slippage starts from the new price.
        await queries.invalidateQueries();
      }
      return success;
    });
  }

  async function mine(call: AnyCall, progress: (message: string) => void) {
    progress("Confirm in your wallet…");
    const hash = await writeContract(config, { ...call, chainId: requiredChainId });

    progress("Waiting for the transaction…");
    let wasCancelled = false;
    const receipt = await waitForTransactionReceipt(config.getClient(), {
      hash,
      onReplaced: ({ reason }) => (wasCancelled = reason !== "repriced"),
    });
    if (wasCancelled) throw new Error("Transaction failed. Your wallet replaced it with another.");
    if (receipt.status === "reverted") throw new Error("Transaction failed. It reverted on chain.");
  }

  /** Receipts never say why a call reverted, and wallets often don't, so ask the node. */
  async function withRevertReason(error: unknown, call: AnyCall) {
    if (revertReason(error)) return error;
    const replayed = await simulateContract(config.getClient(), { ...call, account }).catch((failure) => failure);
    return revertReason(replayed) ? replayed : error;
  }

  return { send, canSend: isReady && !isBusy, isBusy, status, dismiss };
}
