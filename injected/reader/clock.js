// The page's slow timers, which say how long it may take to catch up, and a way to skip the wait for them.

const SLOW_TIMER_MS = 50;
const LONGEST_POLL_MS = 31_000;
const LONGEST_DELAY_MS = 2 ** 31 - 1;
const startTimer = setTimeout.bind(window);
const stopTimer = clearTimeout.bind(window);

/** @typedef {{delay: number, due: number, running: number, fire: () => void}} Timer */
/** By the id that the page was given. @type {Map<number, Timer>} */
const timers = new Map();
let skipped = 0;
let dateAhead = 0;
let isDateMoved = false;
let chainAhead = 0;

/** @param {Timer} timer @param {number} delay */
function schedule(timer, delay) {
  timer.due = now() + delay;
  return (timer.running = startTimer(timer.fire, delay));
}

for (const name of /** @type {const} */ (["setTimeout", "setInterval"])) {
  window[name] = new Proxy(window[name], {
    apply(start, _, args) {
      const [handler, delay, ...rest] = args;
      const isSlow = typeof handler === "function" && delay >= SLOW_TIMER_MS && delay <= LONGEST_DELAY_MS;
      if (!isSlow) return Reflect.apply(start, window, args);
      function fire() {
        if (name === "setInterval") schedule(timer, timer.delay);
        else timers.delete(id);
        handler.apply(window, rest);
      }
      const timer = { delay: Number(delay), due: 0, running: 0, fire };
      const id = schedule(timer, timer.delay);
      timers.set(id, timer);
      return id;
    },
  });
}

for (const name of /** @type {const} */ (["clearTimeout", "clearInterval"])) {
  window[name] = new Proxy(window[name], {
    apply(stop, _, [id]) {
      stop.call(window, timers.get(id)?.running ?? id);
      timers.delete(id);
    },
  });
}

/** In seconds, the longest that the page waits before it does something by itself. */
function pace() {
  const delays = [...timers.values()].map((timer) => timer.delay);
  return Math.max(0, ...delays.filter((delay) => delay <= LONGEST_POLL_MS)) / 1000;
}

/** @param {number} milliseconds */
function moveDate(milliseconds) {
  if (!isDateMoved) {
    isDateMoved = true;
    const realDate = Date.now;
    Date.now = () => realDate() + dateAhead;
    window.Date = new Proxy(Date, {
      construct: (type, args, made) => Reflect.construct(type, args.length ? args : [type.now()], made),
      apply: (type) => String(new type(type.now())),
    });
  }
  dateAhead += milliseconds;
}

/** Share the chain's clock, which is so far ahead of the wall's. @param {number} seconds */
function setClock(seconds) {
  if (seconds !== chainAhead) moveDate((seconds - chainAhead) * 1000);
  chainAhead = seconds;
}

/** Before the page's own scripts. If the clock has moved since the context began, the guard says so.
 * @param {number} seconds */
function startClock(seconds) {
  const [loading] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  setClock(Number(loading?.serverTiming?.find(({ name }) => name === "web3sentinel-clock")?.description ?? seconds));
}

/** As if that time had passed with the lid closed: each timer that is due fires once. @param {number} milliseconds */
function skip(milliseconds) {
  if (!skipped) performance.now = () => now() + skipped;
  skipped += milliseconds;
  moveDate(milliseconds); // libraries cache the block number by the clock
  for (const timer of [...timers.values()].sort((one, other) => one.due - other.due)) {
    stopTimer(timer.running);
    schedule(timer, Math.max(timer.due - now() - milliseconds, 0));
  }
}
