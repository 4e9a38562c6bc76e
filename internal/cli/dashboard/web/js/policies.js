// What the CanaryPolicies add to a Canary.

/** @import { Policy } from './types.js' */
import { card, facts } from './parts.js';

/** @param {Policy[]} policies */
export function policiesCard(policies) {
  return card('Policies', ['a release keeps the terms that it began with'], facts(policies.map(({ name, requires, defaults }) => [
    name, [requires && `Requires ${requires.join(', ')}.`, defaults && `Fills in ${defaults.join(', ')}.`].filter(Boolean).join(' '),
  ])));
}
