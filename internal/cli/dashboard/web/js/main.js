// Follows the address, and hands the server's updates to the views.

/** @import { Update } from './types.js' */
import { closeDialog } from './confirm.js';
import { showConnecting, showConnection, showInterruption } from './connection.js';
import { byId } from './dom.js';
import { listenToKeys } from './keys.js';
import { markOpened, updateGroups, updateList } from './list.js';
import { setLive, showCanary, showGroup, showNothing } from './pane.js';
import { follow, Refusal } from './server.js';
import { offerThemes } from './theme.js';
import { rememberWanted, takeToken } from './token.js';

/** The open Canary, as namespace/name, or the open group, as namespace/group/name. */
let opened = '';
/** The version of the list that the page has. It is 0 after a break, since the next server may be another. */
let version = 0;
let following = new AbortController();

offerThemes();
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
    version = 0;
    showConnecting();
    setLive(false);
    return;
  }
  following = new AbortController();
  follow(() => ({ canary: opened, since: String(version) }), following.signal, receive, (cause) => {
    version = 0;
    if (cause instanceof Refusal) rememberWanted();
    showInterruption(cause);
    setLive(false);
  });
}

/** @param {Update} update */
function receive(update) {
  version = update.version;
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
