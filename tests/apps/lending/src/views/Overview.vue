<script setup>
import { computed, onMounted, ref } from "vue";
import { EURO, GOLD, money, percent } from "../amounts.js";
import { GOLD_PRICE, position, worth } from "../market.js";
import { bug } from "../settings.js";
import { account } from "../wallet.js";

const notice = ref("");

onMounted(async () => {
  const response = await fetch(bug("failed-request") ? "/api/v1/notice" : "/api/notice").catch(() => null);
  if (response?.ok) notice.value = await response.text();
});

const loanToValue = computed(() => {
  const { supplied, debt } = position.value;
  if (!debt && !bug("broken-value")) return 0;
  return Number(debt) / Number(worth(supplied));
});
</script>

<template>
  <p>Keep your gold and borrow euros against it, at {{ money(GOLD_PRICE, EURO) }} a gram. {{ notice }}</p>
  <dl v-if="account">
    <dt>Gold in your wallet</dt>
    <dd>{{ money(position.goldBalance, GOLD) }}</dd>
    <dt>Euros in your wallet</dt>
    <dd>{{ money(position.euroBalance, EURO) }}</dd>
    <dt>Loan to value</dt>
    <dd>{{ percent(loanToValue) }}</dd>
  </dl>
  <p v-else>Link a wallet to see your position.</p>
</template>
