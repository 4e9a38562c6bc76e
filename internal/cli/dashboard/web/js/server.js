// Talks to `serin dashboard`.

/** @import { Change, Offer, Pair, Update } from './types.js' */
import { currentToken, dropToken, keepToken } from './token.js';

const retryMilliseconds = 2000;
/** The server sends a line each second. A stopped process or a stalled tunnel closes no connection. */
const silenceMilliseconds = 5000;

/** Refusal is an answer other than success. Its message is for the viewer. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   * @param {string | null} login Where to log in, if that would help.
   */
  constructor(status, message, login) {
    super(message);
    this.status = status;
    this.login = login;
  }
}

/**
 * @param {string} path
 * @param {RequestInit} [options]
 * @returns {Promise<Response>}
 */
async function request(path, options) {
  const token = currentToken();
  const response = await fetch(`api/${path}`, { ...options, headers: token ? { Authorization: `Bearer ${token}` } : {} });
  if (response.ok) {
    keepToken(token);
    return response;
  }
  if (response.status === 401 && dropToken(token)) return request(path, options);
  throw new Refusal(response.status, (await response.text()).trim(), response.headers.get('Serin-Login'));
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
    let timer = 0;
    let received = 0;
    const silence = new AbortController();
    const heard = () => {
      clearTimeout(timer);
      timer = setTimeout(() => silence.abort(), silenceMilliseconds);
    };
    try {
      heard();
      const response = await request(`updates?${new URLSearchParams(query())}`, { signal: AbortSignal.any([signal, silence.signal]) });
      for await (const line of lines(response, heard)) {
        received++;
        if (line && !signal.aborted) receive(JSON.parse(line));
      }
    } catch (error) {
      cause = error;
    }
    clearTimeout(timer);
    if (signal.aborted) return;
    // A proxy ends a healthy stream at its route's timeout. It is an outage only if the next one fails too.
    if (received > 1 && !silence.signal.aborted) continue;
    interrupted(cause);
    await new Promise((resume) => setTimeout(resume, retryMilliseconds));
  }
}

/**
 * @param {Response} response
 * @param {() => void} heard Is called for each piece that arrives, as a long line can take a while.
 */
async function* lines(response, heard) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    heard();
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
