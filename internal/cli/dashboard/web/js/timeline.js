// The steps of a release, as a stair of the canary's share.

/** @import { Stage, Timeline } from './types.js' */
import { html } from './dom.js';
import { card, spans } from './parts.js';

const marks = { passed: '✓ ', stopped: '✗ ', skipped: '', current: '', ahead: '' };

/** @param {Timeline} timeline */
export function timelineCard(timeline) {
  return card('Steps', spans(timeline.summary), stairs(timeline));
}

/** @param {Timeline} timeline */
export function stairs({ stages }) {
  return html('ol', { class: 'steps' }, ...stages.map(column));
}

/** @param {Stage} stage */
function column({ label, note, traffic, share, description, state, done }) {
  return html('li', { class: state, title: description, 'aria-current': state === 'current' && 'step', style: `--share: ${share}%; --done: ${done}%` },
    html('div', { class: 'column' }, html('div', { class: 'bar' }, html('b', {}, traffic))),
    html('span', { class: 'track' }),
    html('span', { class: 'label' }, marks[state] + label),
    html('span', { class: 'note' }, note));
}
