// What holds a release, and until when.

/** @import { Hold } from './types.js' */
import { html } from './dom.js';

const moment = new Intl.DateTimeFormat(undefined, {
  weekday: 'short', year: 'numeric', month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit', timeZoneName: 'short',
});

/** @param {Hold} hold */
export function holdCallout({ label, why, until, left, advice }) {
  return html('div', { class: `hold callout ${label.tone}`, 'data-key': 'hold' },
    html('p', {}, html('b', {}, label.text), why),
    until && html('p', {}, 'It ends on ', html('time', { datetime: until }, moment.format(new Date(until))), `, in ${left}.`),
    advice && html('p', { class: 'faint' }, advice));
}
