<script setup>
// A button that opens a form for one amount. The default slot previews a valid amount.
import { computed, nextTick, ref, useId } from "vue";
import { money, parseAmount } from "../amounts.js";
import { useTask } from "../task.js";
import { canSend } from "../wallet.js";
import Outcome from "./Outcome.vue";

const props = defineProps({
  verb: String,
  token: Object,
  limit: BigInt,
  action: Function,
  // The rest are where the views plant bugs.
  tidy: { type: Function, default: (text) => text },
  ignoresLimit: Boolean,
  staysEnabled: Boolean,
});

const id = useId();
const task = useTask();
const dialog = ref(null);
const isOpen = ref(false);
const text = ref("");
const submitted = ref(false);

const amount = computed(() => {
  const parsed = parseAmount(props.tidy(text.value), props.token);
  const isOver = parsed.units > props.limit && !props.ignoresLimit;
  return isOver ? { problem: `That is more than the ${money(props.limit, props.token)} available.` } : parsed;
});
const problem = computed(() => (!task.busy && (text.value || submitted.value) ? amount.value.problem : undefined));
const locked = computed(() => task.busy && !props.staysEnabled);

async function open() {
  if (!task.busy) clear();
  isOpen.value = true;
  await nextTick();
  dialog.value.showModal();
}

function forgetOutcome() {
  task.done = task.problem = "";
}

function clear() {
  text.value = "";
  submitted.value = false;
  forgetOutcome();
}

function submit() {
  submitted.value = true;
  const { units } = amount.value;
  if (!units || locked.value) return;
  task.run(async () => {
    await props.action(units);
    clear();
  }, "All done. Your position is up to date.");
}
</script>

<template>
  <button :disabled="!canSend" @click="open">{{ verb }}</button>
  <dialog v-if="isOpen" ref="dialog" :aria-labelledby="`${id}-title`" @close="isOpen = false">
    <form novalidate @submit.prevent="submit">
      <h2 :id="`${id}-title`">{{ verb }} {{ token.symbol }}</h2>
      <label :for="id">How much {{ token.symbol }}?</label>
      <input
        :id="id"
        v-model="text"
        inputmode="decimal"
        placeholder="0,00"
        autocomplete="off"
        :readonly="locked"
        :aria-invalid="Boolean(problem)"
        :aria-describedby="`${id}-hint`"
        @input="forgetOutcome"
      />
      <small :id="`${id}-hint`">Available: {{ money(limit, token) }}</small>
      <p v-if="problem" role="alert">{{ problem }}</p>
      <slot v-else-if="amount.units && !task.busy" :units="amount.units" />
      <p v-if="!canSend" role="alert">Link a wallet on Hearth's network to go on.</p>
      <p v-if="task.busy" role="status">Waiting for your wallet and the network…</p>
      <Outcome :task="task" />
      <div class="actions">
        <button :disabled="locked || !canSend">{{ verb }} now</button>
        <button type="button" class="quiet" @click="dialog.close()">Back</button>
      </div>
    </form>
  </dialog>
</template>
