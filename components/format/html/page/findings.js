// What to do first.
import {findTable, findView, records, sections} from './data.js';
import {card, element} from './dom.js';
import {figure} from './units.js';

function finding(found) {
  const site = records(findView('sites')).find(each => each.site === found.site);
  const place = [found.function, site ? site.brief : found.site].filter(Boolean).join(' at ');
  return element('li',
    element('div.stake', element('strong', figure(found.seconds, 'seconds')),
      element('span.note', found.share === null ? 'time at stake' :
        `${figure(found.share, 'percent')} of the run`)),
    element('div.stack',
      element('h3', found.title, ': ', element('span.faint',
        [found.on, place && `in ${place}`].filter(Boolean).join(' '))),
      site && site.source && element('p.source.code', site.source),
      element('p', found.evidence),
      element('p', element('b', 'Next: '), found.next_step)));
}

export function findingsCard() {
  const section = sections.find(({title}) => title === 'Findings');
  if (!section)
    return null;
  // The section has a numbered line and indented ones for each finding that it picked.
  const picked = section.sentences.filter(text => /^\d+\. /.test(text)).length;
  const list = [...records(findTable('findings.list'))]
    .sort((a, b) => (a.seconds === null) - (b.seconds === null) || b.seconds - a.seconds);
  return card('findings', 'Findings', 'Findings',
    picked > 0 && element('ol.findings', list.slice(0, picked).map(finding)),
    section.sentences.filter(text => !/^(\d+\.)? /.test(text))
      .map(text => element(picked > 0 ? 'p.note' : 'p', text)));
}
