// What differs between two revisions.

/** @import { Change, Pair } from './types.js' */
import { html } from './dom.js';
import { card } from './parts.js';
import { explain, fetchChanges } from './server.js';

const retryMilliseconds = 5000;
/** An answer is asked for again after this long, as the right to it may have been taken away. */
const keptMilliseconds = 10000;

/** @type {{key: string, changes?: Change[], failure?: string, due?: boolean}} The latest pair that was asked for. */
let latest = { key: '' };

export function forgetChanges() {
  latest = { key: '' };
}

/**
 * @param {string} canary
 * @param {Pair} pair
 * @param {boolean} live
 * @param {() => void} redraw
 */
export function changesCard(canary, pair, live, redraw) {
  const key = [canary, pair.from, pair.to].join(' ');
  if (latest.key !== key) {
    latest = { key };
    load(canary, pair, redraw);
  } else if (latest.due && live) {
    load(canary, pair, redraw);
  }

  const { changes, failure } = latest;
  return card('Changes', [pair.title], changes?.length
    ? html('ul', { class: 'changes' }, ...changes.map(item))
    : html('p', { class: 'faint' }, failure ?? (changes ? 'The two revisions are alike.' : 'Reading the revisions…')));
}

/**
 * @param {string} canary
 * @param {Pair} pair
 * @param {() => void} redraw
 */
async function load(canary, pair, redraw) {
  const asked = latest;
  asked.due = false;
  try {
    asked.changes = await fetchChanges(canary, pair);
    asked.failure = undefined;
  } catch (error) {
    asked.changes = undefined;
    asked.failure = explain(error);
  }
  redraw();
  setTimeout(() => {
    asked.due = true;
    redraw();
  }, asked.changes ? keptMilliseconds : retryMilliseconds);
}

/** @param {Change} change */
function item({ where, note, lines }) {
  return html('li', {},
    html('h3', {}, where),
    lines && html('div', { class: 'lines' }, ...lines.map(({ mark, text }) => {
      if (mark === ' ') return html('span', { class: 'faint' }, text);
      return mark === '-' ? html('del', { class: 'bad' }, text) : html('ins', { class: 'good' }, text);
    })),
    note && html('p', {}, note));
}
