// What to do first.
import {findTable, findView, records, sections} from './data.js';
import {card, element} from './dom.js';
import {figure} from './units.js';

function finding(found) {
  const site = records(findView('sites')).find(each => each.site === found.site);
  return element('li',
    element('div.stake', element('strong', figure(found.seconds, 'seconds')),
      element('span.note', found.share === null ? 'time at stake' :
        `${figure(found.share, 'percent')} of the run`)),
    element('div.stack',
      element('h3', found.title, ': ', element('span.faint', found.headline)),
      site && site.source && element('p.source.code', site.source),
      element('p', found.evidence),
      element('p', element('b', 'Next: '), found.next_step)));
}

export function findingsCard() {
  const section = sections.find(({title}) => title === 'Findings');
  if (!section)
    return null;
  const list = [...records(findTable('findings.list'))]
    .sort((a, b) => (a.seconds === null) - (b.seconds === null) || b.seconds - a.seconds);
  const shown = list.flatMap(found => [found.headline, found.evidence, found.next_step]);
  const remarks = section.sentences.filter(text => !shown.some(part => text.endsWith(part)));
  return card('findings', 'Findings', 'Findings',
    list.length > 0 && element('ol.findings', list.map(finding)),
    remarks.map(text => element(list.length > 0 ? 'p.note' : 'p', text)));
}
