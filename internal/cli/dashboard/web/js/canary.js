// The page of one Canary.

/** @import { Canary, Pair } from './types.js' */
import { changesCard } from './changes.js';
import { checksCard } from './checks.js';
import { datacentersCard } from './datacenters.js';
import { html } from './dom.js';
import { failureCard } from './failure.js';
import { historyCard } from './history.js';
import { holdCallout } from './hold.js';
import { heading, spans } from './parts.js';
import { policiesCard } from './policies.js';
import { splitCard } from './split.js';
import { timelineCard } from './timeline.js';

/**
 * @param {Canary} canary
 * @param {Pair | undefined} pair The revisions whose changes are shown.
 * @param {boolean} live
 * @param {() => void} redraw
 */
export function canaryPage(canary, pair, live, redraw) {
  const { namespace, name, group, sentence, gate, hold, concerns = [], failure, split, timeline, datacenters, checks, policies, history = [] } = canary;
  return [
    heading(canary, live, group && html('a', { id: 'group', class: 'link', href: `#/${namespace}/group/${group}` }, ` Part of the group ${group}.`)),
    html('div', { class: `callout ${sentence.tone}`, 'data-key': 'sentence' },
      html('p', { id: 'sentence', role: 'status' }, sentence.text),
      gate && html('p', {}, 'Gate: ', ...spans(gate))),
    hold && holdCallout(hold),
    ...concerns.map((concern) => html('p', { class: `callout ${concern.tone}` }, html('b', {}, concern.name), concern.detail)),
    failure && failureCard(failure, namespace),
    split && timeline && html('div', { class: 'pair', 'data-key': 'now' }, splitCard(split), timelineCard(timeline)),
    datacenters && datacentersCard(datacenters),
    checks && checksCard(checks),
    split && html('div', { class: 'pair', 'data-key': 'past' }, pair && changesCard(`${namespace}/${name}`, pair, live, redraw), historyCard(history, pair, live)),
    policies && policiesCard(policies),
  ];
}
