<script setup>
import { useTask } from "../task.js";
import { account, connect, onWrongChain, switchChain } from "../wallet.js";
import Outcome from "./Outcome.vue";

const task = useTask();
</script>

<template>
  <p v-if="account">Linked: {{ account.slice(0, 6) }}…{{ account.slice(-4) }}</p>
  <button v-else :disabled="task.busy" @click="task.run(connect)">
    {{ task.busy ? "Check your wallet…" : "Link wallet" }}
  </button>
  <template v-if="onWrongChain">
    <p role="alert">Hearth does not run on your wallet's network.</p>
    <button :disabled="task.busy" @click="task.run(switchChain)">Change network</button>
  </template>
  <Outcome :task="task" />
</template>
