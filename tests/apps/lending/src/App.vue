<script setup>
import { computed, ref } from "vue";
import WalletPanel from "./components/WalletPanel.vue";
import { nodeIsDown } from "./market.js";
import Collateral from "./views/Collateral.vue";
import Faucet from "./views/Faucet.vue";
import Loan from "./views/Loan.vue";
import Overview from "./views/Overview.vue";

const routes = [
  { hash: "#/", title: "Overview", view: Overview },
  { hash: "#/collateral", title: "Collateral", view: Collateral },
  { hash: "#/loan", title: "Loan", view: Loan },
  { hash: "#/tokens", title: "Test tokens", view: Faucet },
];
const hash = ref(location.hash);
addEventListener("hashchange", () => (hash.value = location.hash));
const current = computed(() => routes.find((route) => route.hash === hash.value) ?? routes[0]);
</script>

<template>
  <header>
    <strong>Hearth</strong>
    <nav>
      <a v-for="route in routes" :key="route.hash" :href="route.hash" :aria-current="route === current ? 'page' : null">
        {{ route.title }}
      </a>
    </nav>
    <WalletPanel />
  </header>
  <main>
    <h1>{{ current.title }}</h1>
    <p v-if="nodeIsDown" role="alert">The network is not answering, so these figures may be out of date.</p>
    <component :is="current.view" />
  </main>
</template>
