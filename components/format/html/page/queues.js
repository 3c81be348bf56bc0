// How deep the receive queues were: on each rank, and over time.
import {Axis} from './axis.js';
import {EXTREME, bars} from './bars.js';
import {findView, isDifference, records} from './data.js';
import {card, element, legend, note, themed} from './dom.js';
import {plot} from './plot.js';
import {figure, greatest, moment} from './units.js';

const QUEUES = [
  {queue: 'unexpected', name: 'Unexpected messages', colour: 'waiting'},
  {queue: 'posted', name: 'Posted receives', colour: 'messaging'},
];

function peaksOf({queue, name, colour}) {
  const rows = records(findView('queues')).filter(row => row.queue === queue);
  const bases = [...new Set(rows.map(({basis}) => basis).filter(Boolean))].join(', ');
  return rows.length > 0 && element('div.stack', {'data-queue': queue},
    element('h3', `${name}: ${isDifference ? 'change in the ' : ''}peak `,
      element('span.note', bases && `(${bases})`)),
    rows.every(({peak}) => peak === null) ? note('This MPI gives no figure.') :
      rows.every(({peak}) => peak === 0) ?
        note(`${isDifference ? 'No change' : 'None'} on any rank.`) :
        bars({label: `${name}: the peak on each rank`, series: [{name: 'Peak', colour}], unit: '',
          combine: EXTREME, tallest: 240,
          items: rows.map(({rank, peak, basis, site}) => ({label: String(rank),
            title: `rank ${rank}`, values: [peak], more: [site && `at ${site}`, basis]}))}));
}

function depthOverTime(view) {
  const slices = records(view), step = view.facts.step / 1e9;
  const x = new Axis({last: slices.length * step, unit: 'seconds', narrowest: 20 * step});
  const y = new Axis({upward: true,
    last: 1.05 * greatest(slices.map(({posted, unexpected}) => Math.max(posted, unexpected)), 1)});
  const draw = pen => {
    for (const {queue, colour} of QUEUES) {
      pen.beginPath();
      pen.moveTo(x.pixel(0), y.pixel(0));
      slices.forEach((slice, i) => [i, i + 1].forEach(edge =>
        pen.lineTo(x.pixel(edge * step), y.pixel(slice[queue]))));
      pen.lineTo(x.pixel(x.last), y.pixel(0));
      pen.fillStyle = `${themed(colour)}40`;
      pen.strokeStyle = themed(colour);
      pen.fill();
      pen.stroke();
    }
    return `The deepest queue of any rank, in steps of ${figure(step, 'seconds')}. It is derived ` +
      'from the matched messages at evenly spaced moments, so a shorter peak can be missed.';
  };
  const describe = time => {
    const slice = slices[Math.min(Math.floor(time / step), slices.length - 1)];
    return [moment(time, step), ...QUEUES.map(({queue, name}) =>
      `${name}: ${figure(slice[queue])}` +
      (slice[queue] > 0 ? ` on rank ${slice[`${queue}_rank`]}` : ''))];
  };
  return element('div.stack', {'data-queue': 'both'}, element('h3', 'Over time'),
    plot({label: 'Queue depth over time', x, y, height: 120, draw, describe, key: legend(QUEUES)}));
}

export function queuesCard() {
  const overTime = findView('queues_over_time');
  return (findView('queues') || overTime) && card('queues', 'Queues', 'Queue depth',
    element('div.columns', QUEUES.map(peaksOf)), overTime && depthOverTime(overTime));
}
