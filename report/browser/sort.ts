const collator = new Intl.Collator(undefined, { numeric: true });

export function makeSortable(table: HTMLTableElement): void {
  const [body] = table.tBodies;
  const headings = [...table.rows[0].cells];
  for (const [column, heading] of headings.entries()) {
    heading.querySelector('button')?.addEventListener('click', () => {
      const sign = heading.getAttribute('aria-sort') === 'ascending' ? -1 : 1;
      for (const other of headings) other.removeAttribute('aria-sort');
      heading.setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');
      body.append(...[...body.rows].sort((a, b) => sign * compare(a.cells[column], b.cells[column])));
    });
  }
}

function compare(...cells: HTMLTableCellElement[]): number {
  const [a, b] = cells.map((cell) => cell.dataset.value ?? cell.textContent ?? '');
  const difference = Number(a) - Number(b);
  return Number.isNaN(difference) ? collator.compare(a, b) : difference;
}
