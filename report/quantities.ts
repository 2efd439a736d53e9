import { vorticity, vorticityUnit } from '../analysis/vorticity.ts';
import type { Component, Flow, Frames } from '../schemas/flow.ts';
import { COMPONENT_MAPS, COMPONENTS } from './figures/figure.ts';
import type { ColourMap } from './plot/colours.ts';

/** A scalar field that a flow can show. */
export interface Quantity {
  /** What `--figure` takes. */
  name: string;
  title: string;
  unit: string;
  /** The title with its unit. */
  label: string;
  map: ColourMap;
  /** One frame as (y, x). */
  read(frame: number): Promise<Float32Array>;
}

export function quantitiesOf(flow: Flow): Quantity[] {
  const { grid } = flow;
  const velocity = oneAtATime(flow.read);
  const band = flow.uncertainty && oneAtATime(flow.uncertainty);
  const part = (read: typeof velocity, component: Component) => async (frame: number) => (await read(frame))[component];
  const quantities: Omit<Quantity, 'label'>[] = [
    ...COMPONENTS.map((name) => ({
      name,
      title: name,
      unit: grid.velocityUnit,
      map: COMPONENT_MAPS[name],
      read: part(velocity, name),
    })),
    {
      name: 'vorticity',
      title: 'Vorticity',
      unit: vorticityUnit(grid),
      map: 'signed',
      read: async (frame) => vorticity(await velocity(frame), grid),
    },
    ...(band
      ? COMPONENTS.map((component) => ({
          name: `uncertainty-${component}`,
          title: `Uncertainty of ${component}`,
          unit: grid.velocityUnit,
          map: 'magnitude' as const,
          read: part(band, component),
        }))
      : []),
  ];
  return quantities.map((quantity) => ({ ...quantity, label: `${quantity.title} (${quantity.unit})` }));
}

/** Each quantity asks for the same frame in turn, which is then decoded once. */
function oneAtATime(read: Flow['read']): (frame: number) => Promise<Frames> {
  let last: { frame: number; fields: Promise<Frames> } | undefined;
  return (frame) => {
    if (last?.frame !== frame) last = { frame, fields: read(frame, 1) };
    return last.fields;
  };
}
