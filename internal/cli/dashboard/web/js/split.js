// The traffic split: one stream of requests that parts in two.

/** @import { Pods, Side, Split } from './types.js' */
import { html, svg } from './dom.js';
import { card } from './parts.js';

/** The height of all traffic, of the figure's 100. */
const stream = 46;
const mostPodsDrawn = 10;

/** @param {Split} split */
export function splitCard({ words, idle, primary, canary, copied }) {
  if (idle) return card('Traffic', [words]);
  const top = (100 - stream) / 2;
  const upper = thickness(primary.share);
  const lower = thickness(canary.share || copied);
  return card('Traffic', [words],
    html('div', { class: 'split' },
      svg('svg', { viewBox: '0 0 100 100', preserveAspectRatio: 'none', 'aria-hidden': 'true' },
        ribbon('primary', top, 25, upper),
        ribbon(copied ? 'canary copied' : 'canary', top + stream - lower, 75, lower)),
      side('primary', primary),
      side('canary', canary)));
}

/**
 * A side with any traffic stays visible.
 * @param {number} share
 */
function thickness(share) {
  return share > 0 ? Math.max(share * stream / 100, 1) : 0;
}

/**
 * @param {string} look
 * @param {number} from Its upper edge on the left.
 * @param {number} middle Its middle on the right.
 * @param {number} height
 */
function ribbon(look, from, middle, height) {
  const to = middle - height / 2;
  return svg('path', {
    class: height > 0 ? look : 'idle',
    d: `M0 ${from} H12 C56 ${from} 48 ${to} 92 ${to} H100 v${height} H92 C48 ${to + height} 56 ${from + height} 12 ${from + height} H0 Z`,
  });
}

/**
 * @param {string} which
 * @param {Side} side
 */
function side(which, { share, role, name, images = [], id, runs, remark, pods }) {
  return html('div', { id: `${which}-side`, class: 'side' },
    html('span', { class: 'percent' }, `${share}%`),
    html('div', {},
      html('p', { class: 'faint' }, role),
      html('p', {}, html('b', { title: images.join('\n') }, name), ' ', html('span', { class: 'faint' }, id)),
      html('p', { class: 'faint' }, runs),
      html('p', { class: 'faint pods' }, ...(pods ? podsOf(pods) : []), pods && remark && ', ', remark)));
}

/** @param {Pods} pods */
function podsOf({ ready, wanted }) {
  if (wanted === 0) return ['no pods'];
  const drawn = Math.min(wanted, mostPodsDrawn);
  const marks = Array.from({ length: drawn }, (_, i) => html('i', { class: (i + 1) / drawn <= ready / wanted && 'ready' }));
  return [...marks, ready < wanted ? html('span', { class: 'warning' }, ` ${ready} of ${wanted} ready`) : ` ${ready} ready`];
}
