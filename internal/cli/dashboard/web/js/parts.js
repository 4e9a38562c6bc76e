// Small pieces that several views use.

/** @import { Child } from './dom.js' */
/** @import { Canary, Group, Offer, Span } from './types.js' */
import { html } from './dom.js';

/** @param {Span[]} [line] */
export function spans(line = []) {
  return line.map(({ text, tone }) => html('span', { class: tone }, text));
}

/** @param {...Span} labels */
export function pills(...labels) {
  return html('span', { class: 'pills' }, ...labels.map(({ text, tone }) => html('span', { class: `pill ${tone}`, title: text }, text)));
}

/** @param {number} weight The canary's percentage. */
export function meter(weight) {
  return html('span', { class: 'meter', style: `--share: ${weight}%` });
}

/**
 * @param {string} title
 * @param {Child[]} summary
 * @param {...Child} body
 */
export function card(title, summary, ...body) {
  const id = title.toLowerCase();
  return html('section', { id, class: 'card', 'data-key': id, 'aria-label': title },
    html('header', {}, html('h2', {}, title), html('p', {}, ...summary)),
    ...body);
}

/**
 * @param {Offer} offer
 * @param {string} look
 * @param {boolean} live
 */
export function offerButton(offer, look, live) {
  return html('button', { type: 'button', class: look, 'data-key': offer.id, 'data-offer': offer.id, disabled: !live, title: offer.effect }, offer.label);
}

/**
 * @param {Canary | Group} shown
 * @param {boolean} live
 * @param {Child} [remark]
 */
export function heading({ namespace, name, labels, about, offers = [] }, live, remark) {
  return html('header', { class: 'title' },
    html('div', {},
      html('h1', {}, html('span', { class: 'faint' }, `${namespace} / `), name),
      pills(...labels),
      html('p', { class: 'faint' }, about, remark)),
    html('div', { class: 'buttons', role: 'group', 'aria-label': 'Commands' },
      ...offers.map((offer) => offerButton(offer, offer.awaited ? 'lead' : offer.drastic ? 'bad' : '', live))));
}

/** @param {[string, Child][]} pairs Each a name and what is said of it. */
export function facts(pairs) {
  return html('dl', { class: 'facts' }, ...pairs.flatMap(([name, value]) => [html('dt', {}, name), html('dd', {}, value)]));
}
