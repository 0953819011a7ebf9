import { useCallback, useEffect, useRef, useState } from "react";
import { describeError, isRejection } from "@/lib/errors";
import { useWallet } from "./useWallet";

export interface Status {
  kind: "pending" | "success" | "error";
  message: string;
}

/** The planted bugs that a form can ask for. */
export interface ActionFlaws {
  hangs?: boolean;
  allowsRepeats?: boolean;
  ignoresRejection?: boolean;
}

/** Reports progress as it goes, and resolves to the message for success. */
type Task = (progress: (message: string) => void) => Promise<string>;

// Starting any action clears every other's outcome, so an old success is never read as news of the new one.
const dismissals = new Set<() => void>();

/** Runs one task at a time, and keeps a status to show for it. */
export function useAction(flaws: ActionFlaws = {}) {
  const { address } = useWallet();
  const [latest, setLatest] = useState<Status & { address: typeof address }>();
  // State reaches the DOM a render late, which is too slow to stop a double click.
  const isRunning = useRef(false);

  const dismiss = useCallback(() => setLatest((status) => (status?.kind === "pending" ? status : undefined)), []);
  useEffect(() => {
    dismissals.add(dismiss);
    return () => void dismissals.delete(dismiss);
  }, [dismiss]);

  /** Resolves to whether the task succeeded. */
  async function run(task: Task): Promise<boolean> {
    if (flaws.hangs) await new Promise(() => {});
    if (isRunning.current && !flaws.allowsRepeats) return false;

    const report = (kind: Status["kind"], message: string) => setLatest({ kind, message, address });
    isRunning.current = true;
    for (const dismissOutcome of dismissals) dismissOutcome();
    try {
      report("success", await task((message) => report("pending", message)));
      return true;
    } catch (error) {
      if (!(flaws.ignoresRejection && isRejection(error))) report("error", describeError(error));
      return false;
    } finally {
      isRunning.current = false;
    }
  }

  const isPending = latest?.kind === "pending";
  return {
    run,
    isBusy: isPending && !flaws.allowsRepeats,
    // One account's outcome means nothing to the next.
    status: isPending || latest?.address === address ? latest : undefined,
    dismiss,
  };
}
