// Each thread's calls over time, and the messages between them.
import {Axis} from './axis.js';
import {findView, records} from './data.js';
import {card, element, legend, note, reductions, themed} from './dom.js';
import {GROUPS, groupOf} from './kinds.js';
import {plot} from './plot.js';
import {Shares} from './shares.js';
import {counted, figure, moment, rankRange} from './units.js';

const MOST_ARROWS = 400;
const groupNumber = kind => GROUPS.indexOf(groupOf(kind));

class Timeline {
  constructor() {
    const places = records(findView('places'))
      .map(place => ({...place, group: groupNumber(place.kind)}));
    this.lanes = records(findView('lanes'));
    this.slices = findView('slices');
    this.messages = records(findView('messages'));
    this.calls = records(findView('calls')).map(call => ({...call, place: places[call.place],
      began: call.began / 1e9, ended: (call.began + call.length) / 1e9,
      share: call.polls > 0 && call.length > 0 ? call.inside / call.length : 1}));
    this.threaded = new Set(this.lanes.map(({rank}) => rank)).size < this.lanes.length;

    const {from, to} = findView('lanes').facts;
    this.x = new Axis({first: from / 1e9, last: to / 1e9, unit: 'seconds', narrowest: 1e-7});
    this.y = new Axis({last: this.lanes.length, narrowest: this.lanes.length > 16 ? 1 : null,
      label: i => this.lanes[i].rank + (this.threaded ? `:${this.lanes[i].thread}` : '')});
  }

  groups() {
    const used = new Set(this.slices ? this.slices.fields.map(({name}) => groupNumber(name)) :
      this.calls.map(({place}) => place.group));
    return GROUPS.filter((_, group) => used.has(group));
  }

  /** The top and the height of the lanes from `first` to before `end`. */
  extent(first, end = first + 1) {
    const top = Math.round(this.y.pixel(first)), room = Math.round(this.y.pixel(end)) - top;
    const gap = room >= 20 ? Math.round(room / 3) : room >= 8 ? 2 : 0;
    return [top + (gap >> 1), room - gap];
  }

  inView({lane, began, ended}) {
    return lane >= this.y.from && lane < this.y.to && began <= this.x.to && ended >= this.x.from;
  }

  measure() {
    const shares = new Shares(this.x, this.y);
    if (!this.slices) {
      for (const {lane, began, ended, place, share} of this.calls)
        shares.add(lane, 1, began, ended, place.group, share);
      return shares;
    }
    const {block, step, slices} = this.slices.facts;
    const groups = this.slices.fields.map(({name}) => groupNumber(name));
    this.slices.rows.forEach((row, cell) => {
      const began = this.x.first + cell % slices * step / 1e9;
      const lane = Math.floor(cell / slices) * block;
      row.forEach((thousandths, i) => thousandths > 0 &&
        shares.add(lane, block, began, began + step / 1e9, groups[i], thousandths / 1000));
    });
    return shares;
  }

  /** Whether the view is finer than the slices, which then do not say where their calls lie. */
  isBlurred() {
    return Boolean(this.slices) && (this.slices.facts.block > 2 * this.shares.each ||
      this.slices.facts.step / 1e9 > 4 * this.x.span / this.x.length);
  }

  /** The calls that are wide enough to stand out. */
  drawCalls(pen) {
    const {x} = this;
    const colours = GROUPS.map(({colour}) => themed(colour));
    const [gap, ink, alarm] = ['card', 'on-colour', 'worse'].map(themed);
    for (const call of this.calls.filter(each => this.inView(each))) {
      const left = Math.max(x.pixel(call.began), x.start - 2);
      const width = Math.min(x.pixel(call.ended), x.start + x.length + 2) - left;
      if (width < (this.isBlurred() ? 1 : 4) && !call.unfinished)
        continue;
      const [top, height] = this.extent(call.lane);
      pen.fillStyle = colours[call.place.group];
      if (!call.polls)
        pen.fillRect(left, top, width, height);
      pen.fillStyle = gap;
      if (width >= 4)
        pen.fillRect(left, top, 1, height);
      pen.fillStyle = alarm;
      if (call.unfinished)
        pen.fillRect(x.pixel(call.ended) - 4, top - 2, 4, height + 4);
      const name = call.place.function || '';
      const text = width > 40 && height >= 12 && call.share > 0.5 &&
        [`${name} ${call.place.site || ''}`, name, name.replace('MPI_', '')]
          .map(each => call.unfinished ? `${each} (has not returned)` : each)
          .find(each => pen.measureText(each).width < width - 10);
      pen.fillStyle = ink;
      if (text)
        pen.fillText(text, left + 6, top + height / 2 + 1);
    }
  }

  /** Returns what the caption should say of them. */
  drawMessages(pen) {
    const {x, y} = this;
    const shown = this.messages.filter(({sender, sent, receiver, received}) =>
      [sender, receiver].some(lane =>
        this.inView({lane, began: sent / 1e9, ended: received / 1e9})));
    if (shown.length > MOST_ARROWS)
      return `Zoom in to see the ${counted(shown.length, 'message')} here.`;
    pen.strokeStyle = pen.fillStyle = `${themed('ink')}90`;
    for (const {sender, sent, receiver, received, certain} of shown) {
      const end = [x.pixel(received / 1e9), y.pixel(receiver + 0.5)];
      pen.setLineDash(certain ? [] : [3, 3]);
      pen.beginPath();
      pen.moveTo(x.pixel(sent / 1e9), y.pixel(sender + 0.5));
      pen.lineTo(...end);
      pen.stroke();
      pen.beginPath();
      pen.arc(...end, 2.5, 0, 2 * Math.PI);
      pen.fill();
    }
    return shown.length > 0 ? `${counted(shown.length, 'message')}, each a line from its send to ` +
      'a dot where it was received' +
      (shown.every(({certain}) => certain) ? '.' : '; dashed if the match is in doubt.') : '';
  }

  draw(pen) {
    const {x, y} = this;
    this.shares = this.measure();
    pen.fillStyle = themed('outside');
    for (let band = 0; band < this.shares.bands; band++) {
      const [first, end] = this.shares.lanesOf(band), [top, height] = this.extent(first, end);
      const lanes = this.lanes.slice(first, end);
      const left = x.pixel(Math.max(Math.min(...lanes.map(({began}) => began)) / 1e9, x.from));
      const right = x.pixel(Math.min(Math.max(...lanes.map(({ended}) => ended)) / 1e9, x.to));
      pen.fillRect(left, top, Math.max(right - left, 0), height);
    }
    pen.globalAlpha = this.isBlurred() ? 0.35 : 1;
    this.shares.draw(pen, (first, end) => this.extent(first, end));
    pen.globalAlpha = 1;
    if (this.shares.each === 1)
      this.drawCalls(pen);
    return [
      `${moment(x.from, x.span / 100, x.to)} to ${moment(x.to, x.span / 100)}.`,
      this.shares.each > 1 && `Each line is the mean of ${this.shares.each} threads.`,
      this.isBlurred() && 'Pale areas are the share of all calls in a whole slice.',
      y.span <= y.length / 4 && this.drawMessages(pen),
    ].filter(Boolean).join(' ');
  }

  describeCall({place, began, ended, polls, inside, unfinished}) {
    return [
      place.function + (place.site === null ? '' : ` at ${place.site}`),
      `${figure(ended - began, 'seconds')} from ${moment(began, (ended - began) / 100)}`,
      polls > 0 && `${counted(polls, 'poll')} that found nothing, with ` +
        `${figure(inside / 1e9, 'seconds')} inside`,
      unfinished && 'It had not returned.',
    ];
  }

  describe(time, at) {
    const {x, shares} = this, pixel = x.span / x.length;
    const band = shares.bandOf(Math.floor(at)), [first, end] = shares.lanesOf(band);
    const {rank, thread, began, ended} = this.lanes[first];
    const who = rankRange(rank, this.lanes[end - 1].rank) +
      (this.threaded && end - first === 1 ? `, thread ${thread}` : '');
    const near = end - first > 1 ? [] : this.calls.filter(call =>
      call.lane === first && call.began <= time + pixel && call.ended >= time - pixel);
    const under = near.filter(call =>
      call.began <= time && call.ended >= time && call.ended - call.began >= pixel);
    if (under.length > 0 || (near.length === 1 && !this.slices))
      return [who, ...(under.length > 0 ? under.slice(-3) : near).flatMap(this.describeCall)];

    const lines = [...shares.at(band, Math.floor(x.pixel(time) - x.start))].map((share, group) =>
      share > 0 && `${GROUPS[group].name}: ${figure(100 * share, 'percent')}`).filter(Boolean);
    const alive = end - first > 1 || (time >= began / 1e9 && time <= ended / 1e9);
    return [`${who} at ${moment(time, pixel)}`, ...lines,
      lines.length === 0 && (!alive ? 'Not in the log' : this.slices ? 'Under 0.1% in MPI' :
        'Outside MPI'),
      this.isBlurred() && 'over the whole slice'];
  }
}

function sliceNote({facts: {block, step}}) {
  const calls = findView('calls');
  return element('p.reduced',
    `Of ${figure(calls.facts.all)} calls, this page holds the ${figure(calls.rows.length)} ` +
    `longest, and the share of all in slices of ${figure(step / 1e9, 'seconds')}` +
    `${block > 1 ? ` and ${block} threads` : ''}; it has no messages. For every call, narrow it ` +
    'with --mca format_html_from, format_html_to or format_html_ranks.');
}

export function timelineCard() {
  if (!findView('lanes'))
    return null;
  const timeline = new Timeline();
  return card('timeline', 'Timeline', 'Timeline',
    note(`A lane for each ${timeline.threaded ? 'rank:thread' : 'rank'}. Where calls are too ` +
      'short to draw apart, the height of a colour is their share of the time.'),
    [findView('lanes'), findView('messages')].filter(Boolean).map(reductions),
    timeline.slices && sliceNote(timeline.slices),
    plot({label: 'Timeline', x: timeline.x, y: timeline.y,
      height: Math.min(timeline.lanes.length * 54, 486),
      draw: pen => timeline.draw(pen), describe: (time, lane) => timeline.describe(time, lane),
      key: legend([...timeline.groups(), {name: 'Outside MPI', colour: 'outside'}])}));
}
