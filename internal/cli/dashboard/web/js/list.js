// The list of all Canaries. Each row keeps its element, so an update costs only what changed.

/** @import { Row, Section } from './types.js' */
import { arrange, byId, html, patch } from './dom.js';
import { meter, pills } from './parts.js';

/** @typedef {{key: string, row: Row, words: string, item: HTMLElement, link: HTMLElement}} Entry */

const list = byId('list', HTMLElement);
const search = byId('search', HTMLInputElement);

/** @type {[Section, string][]} */
const titles = [['person', 'Needs a person'], ['releasing', 'Under way'], ['rejected', 'Rolled back'], ['groups', 'Groups'], ['resting', 'At rest']];
const sections = titles.map(([name, title]) => {
  const count = html('span');
  const items = html('ul');
  return { name, count, items, element: html('section', { class: name }, html('h2', {}, title, count), items) };
});

/** @type {Map<string, Entry>} */
let entries = new Map();
/** @type {Entry[]} In the order on the screen. */
let shown = [];
/** @type {Entry | undefined} The one row that Tab stops at. The arrow keys reach the others. */
let tabStop;
let opened = '';

search.addEventListener('input', layOut);
setInterval(() => {
  for (const time of list.querySelectorAll('time')) patch(time, [new Text(ago(time.dateTime))]);
}, 30_000);

/**
 * @param {Row[]} rows
 * @param {boolean} complete Whether other Canaries are gone.
 */
export function updateList(rows, complete) {
  replace(rows, (row) => complete && row.section !== 'groups');
}

/** @param {Row[]} rows All the groups. */
export function updateGroups(rows) {
  replace(rows, (row) => row.section === 'groups');
}

/**
 * @param {Row[]} rows
 * @param {(row: Row) => boolean} outdated Picks the rows that go unless they are among the new ones.
 */
function replace(rows, outdated) {
  const before = entries;
  entries = new Map([...before].filter(([, { row }]) => !outdated(row)));
  for (const row of rows) {
    const { key } = row;
    const link = before.get(key)?.link ?? html('a', { class: 'row', href: `#/${key}`, tabindex: -1, 'aria-current': key === opened && 'page' });
    const item = before.get(key)?.item ?? html('li', {}, link);
    patch(link, cells(row));
    const words = [key, row.stable, row.candidate, ...row.labels.map((label) => label.text), ...row.terms ?? []].join(' ').toLowerCase();
    entries.set(key, { key, row, words, item, link });
  }
  layOut();
}

/** @param {string} key The Canary whose page is open, if any. */
export function markOpened(key) {
  entries.get(opened)?.link.removeAttribute('aria-current');
  entries.get(key)?.link.setAttribute('aria-current', 'page');
  opened = key;
  moveTabStop();
}

/** @param {number} rows How far to go down from the focused row, or else from the open one. */
export function moveFocus(rows) {
  const focused = shown.findIndex((entry) => entry.link === document.activeElement);
  const from = focused >= 0 || document.activeElement === search ? focused : shown.findIndex((entry) => entry.key === opened);
  shown[Math.min(Math.max(from + rows, 0), shown.length - 1)]?.link.focus();
}

export function openFirstMatch() {
  const name = search.value.trim().toLowerCase();
  (shown.find((entry) => entry.row.name === name) ?? shown[0])?.link.click();
}

function layOut() {
  const focused = document.activeElement;
  const query = search.value.trim().toLowerCase();
  const terms = query.split(/\s+/);
  // A whole namespace/name means that Canary, and not also those whose names begin so.
  const exact = entries.get(query);
  const matches = exact ? [exact] : [...entries.values()]
    .filter((entry) => terms.every((term) => entry.words.includes(term)))
    .sort((a, b) => (a.key < b.key ? -1 : 1));

  shown = [];
  const filled = sections.filter(({ name, count, items }) => {
    const members = matches.filter((entry) => entry.row.section === name);
    shown.push(...members);
    patch(count, [new Text(members.length.toLocaleString('en'))]);
    arrange(items, members.map((entry) => entry.item));
    return members.length > 0;
  });
  const nothing = entries.size > 0 ? 'No Canary matches.' : 'There are no Canaries here that you may see. serin init DEPLOYMENT proposes one.';
  arrange(list, filled.length > 0 ? filled.map((section) => section.element) : [html('p', { class: 'faint' }, nothing)]);
  moveTabStop();

  // A row that moves to another section would lose the focus.
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

function moveTabStop() {
  tabStop?.link.setAttribute('tabindex', '-1');
  tabStop = shown.find((entry) => entry.key === opened) ?? shown[0];
  tabStop?.link.setAttribute('tabindex', '0');
}

/** @param {Row} row */
function cells({ name, namespace, labels, stable, candidate, sentence, weight, changed }) {
  return [
    html('span', { class: 'name', title: `${namespace}/${name}` }, html('b', {}, name), html('span', {}, namespace)),
    pills(...labels),
    html('span', { class: 'versions' }, candidate ? `${stable} → ${withoutRepeat(stable, candidate)}` : stable),
    html('span', { class: 'sentence' }, sentence),
    html('span', { class: 'progress' }, ...(weight === undefined ? [] : [meter(weight), `${weight}%`])),
    html('time', { datetime: changed }, ago(changed)),
  ];
}

/**
 * Shortens web:2 to 2 beside web:1.
 * @param {string} stable
 * @param {string} candidate
 */
function withoutRepeat(stable, candidate) {
  const image = stable.slice(0, stable.indexOf(':') + 1);
  return candidate.startsWith(image) && !candidate.includes(',') ? candidate.slice(image.length) : candidate;
}

/** @param {string} [time] */
function ago(time) {
  if (!time) return '';
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 120) return `${minutes}m ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / (24 * 60))}d ago`;
}
