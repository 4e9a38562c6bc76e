// The pane beside the list, which shows the open Canary or group and takes the clicks on it.

/** @import { Child } from './dom.js' */
/** @import { Canary, Group, Pair } from './types.js' */
import { canaryPage } from './canary.js';
import { forgetChanges } from './changes.js';
import { allowOrders, confirmOrder } from './confirm.js';
import { byId, html, patch } from './dom.js';
import { groupPage } from './group.js';

const main = byId('canary', HTMLElement);

/** @type {Canary | undefined} */
let canary;
/** @type {Group | undefined} */
let group;
/** @type {Pair | undefined} The revisions of a past release, if the viewer has asked for its changes. */
let chosen;
let live = false;

main.addEventListener('click', ({ target }) => {
  const button = target instanceof Element ? target.closest('button') : null;
  const shown = canary ?? group;
  if (!button || !shown) return;
  const history = canary?.history ?? [];
  const offer = [...shown.offers ?? [], ...history.map((past) => past.undo)].find((offer) => offer && offer.id === button.dataset.offer);
  if (offer) {
    chosen = undefined; // the changes behind the dialog are those that the order is about
    draw();
    confirmOrder(offer, `${group ? 'the group ' : ''}${shown.namespace}/${shown.name}`);
  }
  if (button.dataset.release) {
    const pair = history.find((past) => String(past.number) === button.dataset.release)?.pair;
    chosen = pair?.title === chosen?.title ? undefined : pair;
    draw();
    document.getElementById('changes')?.scrollIntoView({ block: 'nearest' });
  }
});

/** @param {Canary} next */
export function showCanary(next) {
  // An old release's changes must not pass for those of a new revision, or of one that now asks for approval.
  if (next.pair?.to !== canary?.pair?.to || (next.gate && !canary?.gate)) chosen = undefined;
  canary = next;
  draw();
}

/** @param {Group} next */
export function showGroup(next) {
  group = next;
  draw();
}

/** @param {string} why There is nothing to show. */
export function showNothing(why) {
  canary = group = chosen = undefined;
  forgetChanges();
  fill('', [html('p', { class: 'faint' }, why)]);
}

/** @param {boolean} isLive Orders are given only on what is known to be current. */
export function setLive(isLive) {
  if (live === isLive) return;
  live = isLive;
  allowOrders(live);
  draw();
}

function draw() {
  if (canary) fill(`${canary.namespace}/${canary.name}`, canaryPage(canary, chosen ?? canary.pair, live, draw));
  else if (group) fill(`${group.namespace}/group/${group.name}`, groupPage(group, live));
}

/**
 * @param {string} key
 * @param {Child[]} parts
 */
function fill(key, parts) {
  patch(main, [html('div', { class: 'page', 'data-key': key }, html('a', { class: 'back', href: '#/' }, '← All Canaries'), ...parts)]);
}
