// The releases that have ended.

/** @import { Pair, Past } from './types.js' */
import { html } from './dom.js';
import { card, offerButton, pills } from './parts.js';

/**
 * @param {Past[]} history
 * @param {Pair | undefined} compared The pair whose changes are shown.
 * @param {boolean} live
 */
export function historyCard(history, compared, live) {
  if (history.length === 0) return card('History', ['no release has ended yet']);
  return card('History', [], html('ol', { class: 'history' }, ...history.map(({ number, name, outcome, when, remarks = [], overridden, pair, undo }) =>
    html('li', { 'data-key': number || `${outcome.text} ${name}` },
      html('div', { class: 'headline' },
        number > 0 && html('span', { class: 'faint' }, `#${number}`),
        html('b', {}, name),
        pills(outcome),
        overridden && pills({ text: 'Policies overridden', tone: 'warning' }),
        html('span', { class: 'faint' }, when),
        html('span', { class: 'buttons' },
          undo && offerButton(undo, 'quiet', live),
          pair && html('button', {
            type: 'button', class: 'quiet', 'data-release': number,
            'aria-label': `Changes of release ${number}`, 'aria-pressed': String(pair.title === compared?.title),
          }, 'Changes'))),
      ...remarks.map((remark) => html('p', { class: 'faint' }, remark))))));
}
