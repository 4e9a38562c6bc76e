// Says whether what the page shows is current.

/** @import { Update } from './types.js' */
import { byId, html, patch } from './dom.js';
import { Refusal } from './server.js';

const link = byId('link', HTMLElement);
const alarm = byId('alarm', HTMLElement);
const scope = byId('scope', HTMLElement);

/** @param {Update} update */
export function showConnection({ lost, loaded, scope: where }) {
  patch(scope, [new Text(where)]);
  if (lost) {
    const since = new Date(lost.since).toLocaleTimeString();
    raise('The connection to the cluster is lost.', `Nothing here has been updated since ${since}. Trying again.`, lost.cause);
  } else {
    indicate(loaded ? 'Live' : 'Loading', loaded ? 'good' : 'faint', []);
  }
}

/** A tab that comes back to the front must not pass what it had for current. */
export function showConnecting() {
  indicate('Connecting', 'faint', []);
}

/**
 * @param {unknown} cause Why the updates ended.
 * @param {boolean} shared
 */
export function showInterruption(cause, shared) {
  if (cause instanceof Refusal && cause.status < 500) raise('This page is not let in.', cause.message);
  else if (shared) raise('The dashboard does not answer.', 'Nothing here is being updated. Trying again.');
  else raise('serin dashboard does not answer.', 'Nothing here is being updated. If it has stopped, start it and open the address that it prints.');
}

/** @param {string} login The address to log in at. */
export function showLoggedOut(login) {
  indicate('Not live', 'bad', [html('p', {}, html('strong', {}, 'Your session has ended.'), ' ', html('a', { id: 'login', class: 'link', href: login }, 'Log in again'))]);
}

/**
 * @param {string} headline
 * @param {string} consequence
 * @param {string} [cause]
 */
function raise(headline, consequence, cause) {
  indicate('Not live', 'bad', [html('p', {}, html('strong', {}, headline), ` ${consequence}`, cause && html('code', {}, cause))]);
}

/**
 * @param {string} word
 * @param {string} tone
 * @param {Node[]} trouble
 */
function indicate(word, tone, trouble) {
  patch(link, [new Text(word)]);
  link.className = tone;
  patch(alarm, trouble);
  document.body.classList.toggle('stale', trouble.length > 0);
}
