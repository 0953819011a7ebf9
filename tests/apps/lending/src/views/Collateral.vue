<script setup>
import { EURO, GOLD, money } from "../amounts.js";
import AmountDialog from "../components/AmountDialog.vue";
import { allow, gold, market, position, send, withdrawable, worth } from "../market.js";
import { bug } from "../settings.js";

const leadingNumber = (text) => String(parseFloat(text.replace(",", ".")));

async function supply(units) {
  await allow(gold, units);
  await send(market.supply, units);
}

async function withdraw(units) {
  const inEuroDecimals = units / 10n ** BigInt(GOLD.decimals - EURO.decimals);
  try {
    await send(market.withdraw, bug("amount-mismatch") ? inEuroDecimals : units);
  } catch (error) {
    if (!bug("false-success")) throw error;
  }
}
</script>

<template>
  <p>The gold that you supply backs your loan.</p>
  <dl>
    <dt>Gold in your wallet</dt>
    <dd>{{ money(position.goldBalance, GOLD) }}</dd>
    <dt>Gold supplied</dt>
    <dd>{{ money(position.supplied, GOLD) }}</dd>
  </dl>
  <div class="actions">
    <AmountDialog
      v-slot="{ units }"
      verb="Supply"
      :token="GOLD"
      :limit="position.goldBalance"
      :action="supply"
      :tidy="bug('malformed-amount') ? leadingNumber : undefined"
      :ignores-limit="bug('over-balance')"
      :stays-enabled="bug('double-submit')"
    >
      <p>Your collateral will be worth {{ money(worth(position.supplied + units), EURO) }}.</p>
      <small>Your wallet may first ask you to approve this amount.</small>
    </AmountDialog>
    <AmountDialog v-slot="{ units }" verb="Withdraw" :token="GOLD" :limit="withdrawable(position)" :action="withdraw">
      <p>{{ money(position.supplied - units, GOLD) }} will stay supplied.</p>
    </AmountDialog>
  </div>
</template>
