// Keeps the state in the address, for reloading, sharing and going back.

import { DEFAULTS, onUpdate, state, update } from "./state.js";

// Browsers refuse more than a hundred changes of address in ten seconds, as from a held key.
// So past the first of them, a change waits for a pause.
const [PERIOD, AT_ONCE, PAUSE] = [10_000, 40, 200];
let recentChanges = [];
let waitingChange;

function replaceAddress(address) {
  recentChanges = recentChanges.filter((time) => time > Date.now() - PERIOD);
  const change = () => {
    recentChanges.push(Date.now());
    history.replaceState(null, "", address);
  };
  if (recentChanges.length < AT_ONCE) change();
  else waitingChange = setTimeout(change, PAUSE);
}

export function followAddress() {
  // A notebook's frame has no address of its own.
  if (location.protocol === "about:") return update({});
  let lastPlace;

  function read() {
    const given = new URLSearchParams(location.hash.slice(1));
    const values = Object.entries(DEFAULTS).map(([name, usual]) => [
      name,
      given.get(name) ?? usual,
    ]);
    lastPlace = undefined;
    update(Object.fromEntries(values));
  }

  function write() {
    const changed = Object.keys(DEFAULTS).filter((name) => state[name] !== DEFAULTS[name]);
    const address = `#${new URLSearchParams(changed.map((name) => [name, state[name]]))}`;
    // Another view or entity is a step that Back undoes. Filters and selections are not.
    const place = `${state.view} ${state.entity}`;
    clearTimeout(waitingChange);
    if (lastPlace === place) replaceAddress(address);
    else if (lastPlace) history.pushState(null, "", address);
    lastPlace = place;
  }

  onUpdate(write);
  addEventListener("popstate", read);
  read();
}
