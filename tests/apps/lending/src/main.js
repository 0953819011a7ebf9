import { createApp } from "vue";
import App from "./App.vue";
import { followMarket } from "./market.js";
import { followWallet } from "./wallet.js";

followWallet();
followMarket();
createApp(App).mount("#app");
