<script setup>
import { MaxUint256 } from "ethers";
import { computed } from "vue";
import { EURO, money } from "../amounts.js";
import AmountDialog from "../components/AmountDialog.vue";
import { allow, borrowable, debtAtConnection, euro, market, position, send } from "../market.js";
import { bug } from "../settings.js";
import { wasDeclined } from "../task.js";

const shownDebt = computed(() => (bug("stale-value") ? debtAtConnection.value : position.value.debt));
const repayable = computed(() => {
  const { debt, euroBalance } = position.value;
  return debt < euroBalance ? debt : euroBalance;
});

async function borrow(units) {
  try {
    await send(market.borrow, units);
  } catch (error) {
    if (wasDeclined(error) && bug("rejection-unhandled")) await new Promise(() => {});
    throw error;
  }
}

async function repay(units) {
  await allow(euro, units, bug("unlimited-approval") ? MaxUint256 : units);
  await send(market.repay, units);
}
</script>

<template>
  <p>Borrow up to three quarters of what your collateral is worth, free of interest.</p>
  <dl>
    <dt>Euros in your wallet</dt>
    <dd>{{ money(position.euroBalance, EURO) }}</dd>
    <dt>You owe</dt>
    <dd>{{ money(shownDebt, EURO) }}</dd>
    <dt>Left to borrow</dt>
    <dd>{{ money(borrowable(position), EURO) }}</dd>
  </dl>
  <div class="actions">
    <AmountDialog
      v-slot="{ units }"
      verb="Borrow"
      :token="EURO"
      :limit="borrowable(position)"
      :action="borrow"
      :tidy="bug('negative-amount') ? (text) => text.replace('-', '') : undefined"
    >
      <p v-if="!bug('no-preview')">You will owe {{ money(position.debt + units, EURO) }}.</p>
    </AmountDialog>
    <AmountDialog v-slot="{ units }" verb="Repay" :token="EURO" :limit="repayable" :action="repay">
      <p>You will still owe {{ money(position.debt - units, EURO) }}.</p>
      <small>Your wallet may first ask you to approve this payment.</small>
    </AmountDialog>
  </div>
</template>
