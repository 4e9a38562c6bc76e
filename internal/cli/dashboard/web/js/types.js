// What the server sends. The Go types of the same names, in package page, say what each field means.

/** @typedef {'normal' | 'strong' | 'faint' | 'good' | 'busy' | 'warning' | 'bad'} Tone */
/** @typedef {{text: string, tone: Tone}} Span */
/** @typedef {'person' | 'releasing' | 'rejected' | 'groups' | 'resting'} Section */

/**
 * @typedef {object} Update
 * @property {string} cursor
 * @property {string} [user]
 * @property {string} scope
 * @property {boolean} loaded
 * @property {{since: string, cause: string}} [lost]
 * @property {boolean} complete The rows are all there are, not only those that changed.
 * @property {Row[]} [rows]
 * @property {Row[]} [groups]
 * @property {Canary} [canary]
 * @property {Group} [group]
 */

/**
 * @typedef {object} Row
 * @property {string} key
 * @property {string} namespace
 * @property {string} name
 * @property {Section} section
 * @property {Span[]} labels
 * @property {string} sentence
 * @property {string} stable
 * @property {string} [candidate]
 * @property {string[]} [terms]
 * @property {number} [weight]
 * @property {string} [changed]
 */

/**
 * @typedef {object} Canary
 * @property {string} namespace
 * @property {string} name
 * @property {string} about
 * @property {string} [group]
 * @property {Span[]} labels
 * @property {Span} sentence
 * @property {Span[]} [gate]
 * @property {{name: string, detail: string, tone: Tone}[]} [concerns]
 * @property {Hold} [hold]
 * @property {Failure} [failure]
 * @property {Policy[]} [policies]
 * @property {Offer[]} [offers]
 * @property {Split} [split]
 * @property {Timeline} [timeline]
 * @property {Checks} [checks]
 * @property {Datacenter[]} [datacenters]
 * @property {Pair} [pair]
 * @property {Past[]} [history]
 */

/** @typedef {{label: Span, why: string, until?: string, left?: string, advice?: string}} Hold */
/** @typedef {{summary: string, message: string, member?: string, facts?: {name: string, text: string, code?: boolean}[]}} Failure */
/** @typedef {{name: string, requires?: string[], defaults?: string[]}} Policy */

/** @typedef {{namespace: string, name: string, about: string, labels: Span[], sentence: Span, offers?: Offer[], members: Member[]}} Group */
/** @typedef {Row & {after?: string, hold?: Hold, timeline?: Timeline}} Member */

/**
 * @typedef {object} Offer
 * @property {string} id
 * @property {string} label
 * @property {string} effect
 * @property {string} subject
 * @property {boolean} [drastic]
 * @property {boolean} [awaited]
 * @property {object[]} orders They go back to the server as they came.
 */

/** @typedef {{words: string, idle?: boolean, primary: Side, canary: Side, copied: number}} Split */
/** @typedef {{share: number, role: string, name: string, images?: string[], id: string, runs: string, remark: string, pods?: Pods}} Side */
/** @typedef {{ready: number, wanted: number}} Pods */

/** @typedef {{summary?: Span[], stages: Stage[]}} Timeline */
/**
 * @typedef {object} Stage
 * @property {string} label
 * @property {string} note
 * @property {string} traffic
 * @property {number} share
 * @property {string} description
 * @property {'passed' | 'skipped' | 'current' | 'stopped' | 'ahead'} state
 * @property {number} done
 */

/** @typedef {{summary?: Span[], charts?: Chart[]}} Checks */
/**
 * @typedef {object} Chart
 * @property {string} name
 * @property {Span} outcome
 * @property {string} [origin]
 * @property {string} value
 * @property {string} bounds
 * @property {string} remark
 * @property {string} unit
 * @property {number} [min]
 * @property {number} [max]
 * @property {Round[]} [rounds]
 * @property {Series[]} series
 */
/** @typedef {{time: string, step: number, weight: number}} Round */
/** @typedef {{side: 'canary' | 'primary', points?: (Point | null)[]}} Series */
/** @typedef {{value: number, text: string, outside?: boolean}} Point */

/** @typedef {{name: string, local: boolean, turn: Span, phase: Span, sentence: string, stable: string, weight: number, failover: Span}} Datacenter */

/** @typedef {{from: string, to: string, title: string}} Pair */
/**
 * @typedef {object} Past
 * @property {number} number
 * @property {string} name
 * @property {Span} outcome
 * @property {string} when
 * @property {string[]} [remarks]
 * @property {boolean} [overridden]
 * @property {Pair} [pair]
 * @property {Offer} [undo]
 */

/** @typedef {{where: string, note?: string, lines?: {mark: '-' | '+' | ' ', text: string}[]}} Change */

export {};
