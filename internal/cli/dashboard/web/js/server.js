// Talks to `serin dashboard`.

/** @import { Change, Offer, Pair, Update } from './types.js' */

const retryMilliseconds = 2000;

/** Refusal is an answer other than success. Its message is for the viewer. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * Moves the token out of the address, where it would be shared with a link or a screen.
 * Storage belongs to one port. A cookie would go to every server on this host.
 */
export function takeToken() {
  const token = location.hash.match(/^#token=(\w+)$/)?.[1];
  if (!token) return;
  localStorage.setItem('token', token);
  history.replaceState(null, '', '#/');
}

/**
 * @param {string} path
 * @param {RequestInit} [options]
 */
async function request(path, options) {
  const response = await fetch(`api/${path}`, { ...options, headers: { Authorization: `Bearer ${localStorage.getItem('token') ?? ''}` } });
  if (!response.ok) throw new Refusal(response.status, (await response.text()).trim());
  return response;
}

/**
 * Receives updates until the signal aborts, and connects again whenever it must.
 * @param {() => Record<string, string>} query
 * @param {AbortSignal} signal
 * @param {(update: Update) => void} receive
 * @param {(cause: unknown) => void} interrupted
 */
export async function follow(query, signal, receive, interrupted) {
  while (!signal.aborted) {
    let cause;
    try {
      const response = await request(`updates?${new URLSearchParams(query())}`, { signal });
      for await (const line of lines(response)) {
        if (!signal.aborted) receive(JSON.parse(line));
      }
    } catch (error) {
      cause = error;
    }
    if (signal.aborted) return;
    interrupted(cause);
    await new Promise((resume) => setTimeout(resume, retryMilliseconds));
  }
}

/** @param {Response} response */
async function* lines(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const finished = (unfinished + chunk.value).split('\n');
    unfinished = finished.pop() ?? '';
    yield* finished;
  }
}

/**
 * @param {string} canary
 * @param {Pair} pair
 * @returns {Promise<Change[]>}
 */
export async function fetchChanges(canary, { from, to }) {
  return (await request(`changes?${new URLSearchParams({ canary, from, to })}`)).json();
}

/**
 * Gives a button's orders, and returns the controller's words if it obeys.
 * @param {Offer} offer
 * @param {string} reason
 */
export async function sendOrder({ orders }, reason) {
  return (await request('orders', { method: 'POST', body: JSON.stringify(orders.map((order) => ({ ...order, reason }))) })).text();
}

/** @param {unknown} error */
export function explain(error) {
  return error instanceof Refusal ? error.message : 'serin dashboard does not answer.';
}
