// Every table of the run, whichever module or plugin made it.
import {isDifference, origin, tables} from './data.js';
import {card, element, fill, menu, note} from './dom.js';
import {sheetTable} from './table.js';
import {counted} from './units.js';

export function tablesCard() {
  if (origin === 'table')
    return element('section.card', {id: 'tables'}, sheetTable(tables[0], {atFirst: 50}));
  const content = element('div.stack');
  const choice = menu('Table',
    tables.map(sheet => [`${sheet.name} (${counted(sheet.facts.rows, 'row')})`, sheet]),
    sheet => fill(content, element('p', sheet.help), sheetTable(sheet)),
    Math.max(tables.findIndex(({name}) => name === 'run.ranks'), 0));
  return card('tables', 'Tables', ['Tables', choice], content,
    note(`A dash is unknown. ${isDifference ? 'Figures are after less before. ' : ''}` +
      'Point at a heading for its meaning, or at a cell for its exact value.'));
}
