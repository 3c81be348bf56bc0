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
      element('h3', found.title, place && element('span', ` in ${place}`),
        found.on && element('span.faint', ` \u00b7 ${found.on}`)),
      site && site.source && element('p.source.code', site.source),
      element('p', found.evidence),
      element('p', element('b', 'Next: '), found.next_step)));
}

export function findingsCard() {
  const section = sections.find(({title}) => title === 'Findings');
  const list = records(findTable('findings.list'));
  return section && card('findings', 'Findings', 'Findings',
    list.length > 0 ? element('ol.findings', list.map(finding)) :
      section.sentences.map(text => element('p', text)));
}
