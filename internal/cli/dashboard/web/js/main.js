// Follows the address, and hands the server's updates to the views.

/** @import { Update } from './types.js' */
import { closeDialog } from './confirm.js';
import { showConnecting, showConnection, showInterruption, showLoggedOut } from './connection.js';
import { byId } from './dom.js';
import { listenToKeys } from './keys.js';
import { markOpened, updateGroups, updateList } from './list.js';
import { setLive, showCanary, showGroup, showNothing } from './pane.js';
import { follow, Refusal } from './server.js';
import { hasBeenLoggedIn, offerLogout, showUser } from './session.js';
import { offerThemes } from './theme.js';
import { rememberWanted, takeToken } from './token.js';

/** The open Canary, as namespace/name, or the open group, as namespace/group/name. */
let opened = '';
/** The server's note of which rows the page has. */
let cursor = '';
/** Whom the server last answered, on a shared dashboard. */
let user = '';
let following = new AbortController();

offerThemes();
offerLogout(connect);
listenToKeys();
addEventListener('hashchange', navigate);
document.addEventListener('visibilitychange', connect);
navigate();

function navigate() {
  takeToken();
  closeDialog();
  const left = opened;
  opened = location.hash.replace(/^#\/?/, '');
  document.body.classList.toggle('opened', opened !== '');
  markOpened(opened);
  showNothing('');
  if (opened) byId('canary', HTMLElement).focus();
  else if (left && document.activeElement?.id !== 'search') document.querySelector(`.row[href="#/${CSS.escape(left)}"]`)?.closest('a')?.focus();
  connect();
}

function connect() {
  following.abort();
  // A browser allows a host six connections, so hidden tabs give theirs up.
  if (document.hidden) {
    showConnecting();
    setLive(false);
    return;
  }
  following = new AbortController();
  follow(() => ({ canary: opened, since: cursor }), following.signal, receive, interrupted);
}

/** @param {unknown} cause */
function interrupted(cause) {
  setLive(false);
  if (cause instanceof Refusal && cause.login) return askToLogIn(`${cause.login}?${new URLSearchParams({ to: opened })}`);
  if (cause instanceof Refusal && cause.status === 401) rememberWanted();
  showInterruption(cause, hasBeenLoggedIn());
}

/** @param {string} address */
function askToLogIn(address) {
  if (!hasBeenLoggedIn()) {
    following.abort();
    return location.replace(address);
  }
  forgetUser();
  showLoggedOut(address);
}

/** Drops all that was read for the last person. */
function forgetUser() {
  user = cursor = '';
  updateList([], true);
  updateGroups([]);
  showNothing('');
  closeDialog();
  showUser('');
}

/** @param {Update} update */
function receive(update) {
  if (user && update.user !== user) { // someone else has logged in, in another window
    forgetUser();
    return connect();
  }
  cursor = update.cursor;
  user = update.user ?? '';
  showUser(user);
  showConnection(update);
  setLive(!update.lost);
  if (!update.loaded) return;
  if (update.rows || update.complete) updateList(update.rows ?? [], update.complete);
  if (update.groups) updateGroups(update.groups);
  if (update.canary) showCanary(update.canary);
  else if (update.group) showGroup(update.group);
  else if (opened) showNothing(`There is no ${opened.split('/').length > 2 ? `group ${opened.replace('/group/', '/')}` : `Canary ${opened}`}.`);
  document.title = [opened, 'Serin'].filter(Boolean).join(' · ');
}
