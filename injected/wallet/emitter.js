// The event methods that Node's EventEmitter has, which dApps call on a provider.

/** @typedef {(...args: any[]) => void} Listener */

function createEmitter() {
  /** @type {Map<string, {listener: Listener, once: boolean}[]>} */
  const byEvent = new Map();
  let maxListeners = 100;
  /** @param {string} event */
  const entries = (event) => byEvent.get(event) ?? [];

  /** @param {{once: boolean, first: boolean}} how */
  function adder({ once, first }) {
    /** @this {object} @param {string} event @param {Listener} listener */
    return function (event, listener) {
      if (typeof listener !== "function") throw new TypeError('The "listener" argument must be of type Function.');
      const entry = { listener, once };
      byEvent.set(event, first ? [entry, ...entries(event)] : [...entries(event), entry]);
      return this;
    };
  }

  /** @this {object} @param {string} event @param {Listener} listener */
  function removeListener(event, listener) {
    const index = entries(event).findLastIndex((entry) => entry.listener === listener);
    if (index >= 0) byEvent.set(event, entries(event).toSpliced(index, 1));
    return this;
  }

  /** @param {string} event */
  const listeners = (event) => entries(event).map((entry) => entry.listener);

  return {
    on: adder({ once: false, first: false }),
    addListener: adder({ once: false, first: false }),
    once: adder({ once: true, first: false }),
    prependListener: adder({ once: false, first: true }),
    prependOnceListener: adder({ once: true, first: true }),
    off: removeListener,
    removeListener,
    listeners,
    rawListeners: listeners,
    /** @param {string} event */
    listenerCount: (event) => entries(event).length,
    eventNames: () => [...byEvent.keys()].filter((event) => entries(event).length),
    getMaxListeners: () => maxListeners,
    /** @param {number} count */
    setMaxListeners(count) {
      maxListeners = count;
      return this;
    },
    /** @param {string} [event] */
    removeAllListeners(event) {
      if (event === undefined) byEvent.clear();
      else byEvent.delete(event);
      return this;
    },
    /** @param {string} event @param {any[]} args */
    emit(event, ...args) {
      const called = entries(event);
      byEvent.set(event, called.filter((entry) => !entry.once));
      for (const { listener } of called) {
        try {
          listener.apply(this, args);
        } catch (error) {
          reportError(error); // the app's fault, which must not stop the other listeners
        }
      }
      return called.length > 0;
    },
  };
}
