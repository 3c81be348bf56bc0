// The heading, the main figures, and the sections that the analyses wrote.
import {findTable, findView, isDifference, origin, records, sections, tables} from './data.js';
import {card, element} from './dom.js';
import {timeOfRanks} from './ranks.js';
import {sheetTable} from './table.js';
import {figure, greatest, total} from './units.js';

const titled = pattern => sections.filter(({title}) => pattern.test(title));
const JOB_HEADLINE = /^(?:(.*): )?(.* ranks? on \d+ hosts?\b.*)$/su;
const [headline] = titled(isDifference ? /^From .* for the mean rank$/su : JOB_HEADLINE);
const overview = titled(/^(MPI took|The mean of|Recording was paused|Nothing was timed)/);
const alarms = titled(/^(Deadlock|Stuck|Where the ranks)/);
const cautions = titled(/^Notes$/);

function sectionBody(section) {
  const {sentences, rows} = section;
  return [
    sentences.length === 1 ? element('p', sentences[0]) :
      sentences.length > 1 && element('ul', sentences.map(text => element('li', text))),
    rows.length > 0 && sheetTable(section),
  ];
}

function titleAndLines() {
  if (origin === 'table')
    return [tables[0].name || 'Tables', tables[0].help];
  if (!headline)
    return ['Report'];
  if (isDifference)
    return [headline.title, ...headline.sentences];
  const [, program, rest] = headline.title.match(JOB_HEADLINE);
  return [program || 'Report', rest, ...headline.sentences,
    ...overview.map(({title, sentences}) =>
      [title.replace(/\.?$/, '.'), ...sentences].join(' '))];
}

export function heading() {
  const [title, ...lines] = titleAndLines();
  document.title = `${title} \u2013 mpitap`;
  return element('header', element('h1', title), lines.map(line => element('p.faint', line)));
}

/** A hang, and what the run lacks. */
export function warnings() {
  const shown = (style, link) => (section, i) => {
    const node = card(`${style}-${i}`, link, section.title, sectionBody(section));
    node.classList.add(style);
    return node;
  };
  return [alarms.map(shown('alarm', 'Hang')), cautions.map(shown('caution', null))];
}

function tile(name, value, help) {
  return element('div.card.tile', {title: help},
    element('span.note', name), element('strong', value));
}

export function tiles() {
  if (isDifference || !findView('ranks'))
    return null;
  const ranks = timeOfRanks();
  const timed = ranks.filter(({mpi, recorded}) => mpi !== null && recorded > 0);
  const longest = greatest(ranks.map(({seconds}) => seconds), -1);
  const [efficiency] = records(findTable('findings.efficiency'));
  return element('div.tiles',
    tile('Run time', figure(longest < 0 ? null : longest, 'seconds'),
      'Of the longest rank, from the end of start-up to finalizing'),
    timed.length > 0 && tile('Time in MPI', figure(Math.min(100, 100 *
      total(timed.map(({mpi}) => mpi)) / total(timed.map(({recorded}) => recorded))), 'percent'),
    'Over the ranks that were timed, without start-up and finalizing'),
    efficiency && findTable('findings.efficiency').fields.filter(({unit}) => unit === 'percent')
      .map(({name, unit, help}) => tile(name[0].toUpperCase() + name.slice(1).replace(/_/g, ' '),
        figure(efficiency[name], unit), help)));
}

/** The sections that no other part of the page shows in its own way. */
export function summaryCard() {
  const replaced = [headline, ...headline ? overview : [], ...alarms, ...cautions,
    ...titled(/^(Findings$|Set up differently$|Call sites that changed most)/),
    ...findView('sites') ? titled(/^By (function|call site|rank)\b/) : []];
  const rest = sections.filter(section => !replaced.includes(section));
  return rest.length > 0 && card('summary', 'Summary', 'Summary', rest.map(section =>
    element('div.stack', element('h3', section.title), sectionBody(section))));
}
