// Puts the page together.
import {changesCards} from './changes.js';
import {element} from './dom.js';
import {findingsCard} from './findings.js';
import {histogramsCard} from './histograms.js';
import {matrixCard} from './matrix.js';
import {heading, summaryCard, tiles, warnings} from './overview.js';
import {queuesCard} from './queues.js';
import {ranksCard} from './ranks.js';
import {sitesCard} from './sites.js';
import {tablesCard} from './tables.js';
import {timelineCard} from './timeline.js';

function themeButton() {
  const root = document.documentElement.dataset;
  const system = window.matchMedia('(prefers-color-scheme: dark)');
  const button = element('button', {id: 'theme', click: () => use(root.theme !== 'dark')});
  function use(dark) {
    root.theme = dark ? 'dark' : 'light';
    button.textContent = dark ? 'Light' : 'Dark';
    for (const canvas of document.querySelectorAll('canvas'))
      canvas.dispatchEvent(new Event('retheme'));
  }
  system.addEventListener('change', () => use(system.matches));
  use(system.matches);
  return button;
}

const mainPart = element('main', [heading, warnings, tiles, findingsCard, changesCards, ranksCard,
  sitesCard, timelineCard, summaryCard, matrixCard, histogramsCard, queuesCard, tablesCard]
  .map(part => part()));
const links = [...mainPart.querySelectorAll('[data-link]')]
  .map(({id, dataset}) => element('a', {href: `#${id}`}, dataset.link));
document.body.append(
  element('div.bar', element('div', element('b', 'mpitap'), element('nav', links), themeButton())),
  mainPart);
