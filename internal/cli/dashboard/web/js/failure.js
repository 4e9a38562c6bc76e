// Why the latest release failed.

/** @import { Failure } from './types.js' */
import { html } from './dom.js';
import { card, facts } from './parts.js';

/**
 * @param {Failure} failure
 * @param {string} namespace
 */
export function failureCard({ summary, message, member, facts: found = [] }, namespace) {
  return card('Failure', [summary],
    (message || member) && html('p', {}, message, member && html('a', { class: 'link', href: `#/${namespace}/${member}` }, ` See why ${member} failed.`)),
    found.length > 0 && facts(found.map(({ name, text, code }) => [name, code ? html('code', {}, text) : text])));
}
