import type { Status } from "@/hooks/useAction";

export function StatusMessage({ status }: { status: Status | undefined }) {
  if (!status) return null;
  return (
    <p className={`notice ${status.kind}`} role={status.kind === "error" ? "alert" : "status"}>
      {status.message}
    </p>
  );
}
