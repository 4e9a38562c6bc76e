// Each check's latest result, above its chart.

/** @import { Chart, Checks } from './types.js' */
import { html } from './dom.js';
import { card, pills, spans } from './parts.js';
import { plot } from './plot.js';

/** @param {Checks} checks */
export function checksCard({ summary, charts }) {
  return card('Checks', spans(summary), charts && html('div', { class: 'charts' }, ...charts.map(figure)));
}

/** @param {Chart} chart */
function figure(chart) {
  const { name, outcome, origin, value, bounds, remark, series } = chart;
  return html('figure', { class: 'chart', 'data-key': name },
    html('figcaption', {}, html('h3', {}, name), pills(outcome)),
    html('p', {},
      value && html('span', { class: 'value' }, value),
      ...(series.length > 1 ? series.map(({ side }) => html('span', { class: `key ${side}` }, side)) : []),
      html('span', { class: 'faint' }, bounds)),
    origin && html('p', { class: 'faint' }, origin),
    remark && html('p', {}, remark),
    plot(chart));
}
