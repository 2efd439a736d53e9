import type { Component, Frames } from '../../schemas/flow.ts';
import type { ColourMap } from '../plot/colours.ts';
import type { Drawing } from '../plot/drawing.ts';
import { drawFields } from '../plot/fields.ts';
import type { Lattice } from '../plot/lattice.ts';
import { COMPONENT_MAPS, COMPONENTS } from './figure.ts';

/** Velocity fields side by side: a row of u above a row of v. */
export function drawComponents(
  lattice: Lattice,
  columns: { title: string; fields: Frames }[],
  labelOf: (component: Component) => string,
  map?: ColourMap,
): Drawing {
  const rows = COMPONENTS.map((component) => [
    {
      label: labelOf(component),
      map: map ?? COMPONENT_MAPS[component],
      panels: columns.map(({ title, fields }) => ({ title, values: fields[component] })),
    },
  ]);
  return drawFields(lattice, rows);
}
