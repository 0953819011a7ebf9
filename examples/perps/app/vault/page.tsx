import { DepositForm } from "@/components/vault/DepositForm";
import { VaultSummary } from "@/components/vault/VaultSummary";
import { WithdrawForm } from "@/components/vault/WithdrawForm";

export const metadata = { title: "Vault" };

export default function VaultPage() {
  return (
    <>
      <h1>Vault</h1>
      <VaultSummary />
      <div className="columns">
        <DepositForm />
        <WithdrawForm />
      </div>
    </>
  );
}
