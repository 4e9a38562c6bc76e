// Asks before an order is given, and tells what came of it.

/** @import { Offer } from './types.js' */
import { byId } from './dom.js';
import { explain, sendOrder } from './server.js';

const noticeMilliseconds = 8000;

const dialog = byId('confirm', HTMLDialogElement);
const reason = byId('confirm-reason', HTMLInputElement);
const answer = byId('confirm-answer', HTMLElement);
const send = byId('confirm-send', HTMLButtonElement);
const notice = byId('notice', HTMLElement);

/** @type {Offer | undefined} As it was when its button was pressed. Updates do not change what is confirmed. */
let asked;
/** The reason of a refused order waits here for the next attempt on the same page. */
let keptReason = '';
let live = false;
let waiting = false;
let noticeTimer = 0;

byId('confirm-cancel', HTMLButtonElement).addEventListener('click', () => dialog.close());
dialog.addEventListener('submit', (event) => {
  event.preventDefault();
  if (asked && !send.disabled) give(asked);
});

/**
 * @param {Offer} offer
 * @param {string} canary
 */
export function confirmOrder(offer, canary) {
  asked = { ...offer };
  byId('confirm-title', HTMLElement).textContent = `${offer.label}: ${canary}`;
  byId('confirm-effect', HTMLElement).textContent = offer.effect;
  byId('confirm-subject', HTMLElement).textContent = offer.subject;
  send.textContent = offer.label;
  send.className = offer.drastic ? 'lead bad' : 'lead';
  reason.value = keptReason;
  answer.textContent = '';
  setWaiting(false);
  dialog.showModal();
}

/** A question about one Canary must not stay over another's page. */
export function closeDialog() {
  asked = undefined;
  keptReason = '';
  dialog.close();
}

/** @param {boolean} isLive */
export function allowOrders(isLive) {
  live = isLive;
  setWaiting(waiting);
}

/** @param {boolean} forAnswer */
function setWaiting(forAnswer) {
  waiting = forAnswer;
  send.disabled = waiting || !live;
}

/** @param {Offer} offer */
async function give(offer) {
  const stillAsking = () => dialog.open && asked === offer;
  const typed = reason.value;
  setWaiting(true);
  answer.className = 'faint';
  answer.textContent = 'Waiting for the controller…';
  try {
    announce(await sendOrder(offer, typed));
    keptReason = '';
    if (stillAsking()) dialog.close();
  } catch (error) {
    if (asked === offer) keptReason = typed;
    if (!stillAsking()) return announce(explain(error));
    setWaiting(false);
    answer.className = 'bad';
    answer.textContent = explain(error);
  }
}

/** @param {string} text */
function announce(text) {
  notice.textContent = text;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => notice.replaceChildren(), noticeMilliseconds);
}
