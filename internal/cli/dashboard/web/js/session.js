// Logging in and out of a shared dashboard.

import { byId, patch } from './dom.js';

const name = byId('user', HTMLElement);
const leave = byId('logout', HTMLButtonElement);
/** A logout reaches the other windows, whose streams would otherwise run on. */
const windows = new BroadcastChannel('logout');

let wasLoggedIn = false;

/** @param {() => void} reconnect */
export function offerLogout(reconnect) {
  windows.addEventListener('message', reconnect);
  leave.addEventListener('click', async () => {
    // If this fails, the page stays logged in, and shows it.
    await fetch('auth/logout', { method: 'POST' }).catch(() => undefined);
    windows.postMessage(null);
    reconnect();
  });
}

/** @param {string} user Is empty for nobody. */
export function showUser(user) {
  wasLoggedIn ||= user !== '';
  patch(name, [new Text(user)]);
  name.hidden = leave.hidden = user === '';
}

/** After a logout or the end of a session, the page waits for a click. It would otherwise log straight in again. */
export function hasBeenLoggedIn() {
  return wasLoggedIn;
}
