// The page of a group: its members' steps, side by side.

/** @import { Group, Member } from './types.js' */
import { holdCallout } from './hold.js';
import { html } from './dom.js';
import { heading, pills, spans } from './parts.js';
import { stairs } from './timeline.js';

/**
 * @param {Group} group
 * @param {boolean} live
 */
export function groupPage(group, live) {
  return [
    heading(group, live),
    html('div', { class: `callout ${group.sentence.tone}` }, html('p', { id: 'sentence', role: 'status' }, group.sentence.text)),
    html('div', { id: 'members', class: 'pair' }, ...group.members.map(memberCard)),
  ];
}

/** @param {Member} member */
function memberCard({ key, name, labels, after, stable, candidate, sentence, hold, timeline }) {
  return html('section', { class: 'card', 'data-key': name, 'aria-label': name },
    html('header', {},
      html('h2', {}, key ? html('a', { class: 'link', href: `#/${key}` }, name) : name),
      pills(...labels),
      html('p', {}, [candidate ? `${stable} → ${candidate}` : stable, after && `after ${after}`].filter(Boolean).join(', '))),
    hold ? holdCallout(hold) : html('p', {}, sentence),
    timeline && html('p', { class: 'faint' }, 'Steps: ', ...spans(timeline.summary)),
    timeline && stairs(timeline));
}
