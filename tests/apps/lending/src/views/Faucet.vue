<script setup>
import { EURO, GOLD, money } from "../amounts.js";
import Outcome from "../components/Outcome.vue";
import { market, position, send } from "../market.js";
import { useTask } from "../task.js";
import { canSend } from "../wallet.js";

const task = useTask();
const drip = () => task.run(() => send(market.drip), "The tokens have arrived.");
</script>

<template>
  <p>Try Hearth with free gold and euros.</p>
  <dl>
    <dt>Gold in your wallet</dt>
    <dd>{{ money(position.goldBalance, GOLD) }}</dd>
    <dt>Euros in your wallet</dt>
    <dd>{{ money(position.euroBalance, EURO) }}</dd>
  </dl>
  <button :disabled="task.busy || !canSend" @click="drip">{{ task.busy ? "On their way…" : "Send me tokens" }}</button>
  <Outcome :task="task" />
</template>
