import { areaY, dot, lineY, link, ruleY, text } from '@observablehq/plot';
import { deviation, extent, max, mean, range } from 'd3';
import { forceCoefficients } from '../../analysis/forces.ts';
import type { Artifact } from '../../artifacts/artifact.ts';
import { readPressure } from '../../artifacts/kinds/pressure.ts';
import type { Tap } from '../../schemas/artifacts/pressure.ts';
import { drawChart } from '../plot/chart.ts';
import { MUTED, SERIES } from '../plot/colours.ts';
import { above, type Drawing, INK } from '../plot/drawing.ts';
import type { Result } from '../results.ts';
import { type Figure, timeLabel } from './figure.ts';

const MOST_SAMPLES = 256;
const BODY = { width: 410, height: 230 };

interface Channel {
  number: number;
  mean: number;
  deviation: number;
}

export function pressureFigures({ artifact }: Result<'pressure'>): Figure[] {
  const { taps, referenceLengthM } = artifact.meta;
  return [distribution(artifact), ...(taps && referenceLengthM ? [forces(artifact, taps, referenceLengthM)] : [])];
}

function distribution(artifact: Artifact<'pressure'>): Figure {
  const { taps, unit, samples, channels: names } = artifact.meta;
  const onBody = unit === 'cp' ? taps : undefined;
  return {
    name: 'cp',
    title: unit === 'cp' ? 'Cp round the body' : 'Sensor readings',
    caption: `Over ${samples} samples.${onBody ? ' Arrows show the mean Cp: suction points away from the wall.' : ''}`,
    async draw() {
      const { cp } = await readPressure(artifact);
      const channels = names.map((_, column): Channel => {
        const values = Float32Array.from({ length: samples }, (_, sample) => cp[sample * names.length + column]);
        return { number: column + 1, mean: mean(values) ?? 0, deviation: deviation(values) ?? 0 };
      });
      const bound = (sign: number) => (channel: Channel) => channel.mean + sign * channel.deviation;
      const chart = drawChart(
        {
          height: 250,
          x: { label: unit === 'cp' ? 'Tap' : 'Sensor', inset: 8, interval: 1, type: 'linear', tickFormat: 'd' },
          y: { label: unit === 'cp' ? 'Cp' : 'Reading (as recorded)', nice: true },
          marks: [
            areaY(channels, { x: 'number', y1: bound(-1), y2: bound(1), fill: SERIES[0], opacity: 0.2 }),
            lineY(channels, { x: 'number', y: 'mean', stroke: SERIES[0], marker: 'dot' }),
          ],
        },
        [
          { label: 'Mean', colour: SERIES[0] },
          { label: '± standard deviation', colour: SERIES[0], shape: 'band' },
        ],
      );
      return onBody ? above(drawBody(onBody, channels), chart) : chart;
    },
  };
}

/** The taps to scale, each with an arrow along its normal. */
function drawBody(taps: Tap[], channels: Channel[]): Drawing {
  const span = (values: number[]): number => Math.max(...values) - Math.min(...values);
  const size = 1000 * Math.max(span(taps.map(({ x }) => x)), span(taps.map(({ y }) => y))) || 1;
  const perCp = (0.22 * size) / (max(channels, (channel) => Math.abs(channel.mean)) || 1);
  const rows = taps.map(({ x, y, nx, ny }, index) => {
    const { number, mean: cp } = channels[index];
    const out = (length: number): number[] => [1000 * x + nx * length, 1000 * y + ny * length];
    const [wall, tip] = [out(0), out(perCp * Math.abs(cp))];
    return { number, cp, wall, tip, from: cp < 0 ? wall : tip, to: cp < 0 ? tip : wall, label: out(-0.035 * size) };
  });
  const [x, y] = [0, 1].map((axis) => {
    const [low = 0, high = 0] = extent(rows.flatMap(({ wall, tip }) => [wall[axis], tip[axis]]));
    return [low - 0.06 * size, high + 0.06 * size];
  });
  const perMm = Math.min(BODY.width / span(x), BODY.height / span(y));
  const widened = (BODY.width / perMm - span(x)) / 2;
  const margins = { marginTop: 10, marginBottom: 44, marginLeft: 62, marginRight: 20 };
  const step = Math.ceil(taps.length / 32);
  return drawChart({
    ...margins,
    width: BODY.width + margins.marginLeft + margins.marginRight,
    height: span(y) * perMm + margins.marginTop + margins.marginBottom,
    x: { label: 'x (mm)', domain: [x[0] - widened, x[1] + widened] },
    y: { label: 'y (mm)', domain: y },
    marks: [
      link(rows, {
        x1: ({ from }) => from[0],
        y1: ({ from }) => from[1],
        x2: ({ to }) => to[0],
        y2: ({ to }) => to[1],
        stroke: ({ cp }) => SERIES[cp < 0 ? 0 : 1],
        markerEnd: 'arrow',
      }),
      dot(
        rows.map(({ wall }) => wall),
        { fill: INK, r: 2 },
      ),
      text(
        rows.filter((_, index) => index % step === 0),
        {
          x: ({ label }) => label[0],
          y: ({ label }) => label[1],
          text: 'number',
          fontSize: 9,
        },
      ),
    ],
  });
}

function forces(artifact: Artifact<'pressure'>, taps: Tap[], referenceLengthM: number): Figure {
  const samples = range(Math.min(artifact.meta.samples, MOST_SAMPLES));
  const curves = [
    { force: 'cl', label: 'Lift, Cl', colour: SERIES[0] },
    { force: 'cd', label: 'Pressure drag, Cd', colour: SERIES[1] },
  ] as const;
  return {
    name: 'forces',
    title: 'Lift and drag',
    caption: `The first ${samples.length} samples.`,
    async draw() {
      const { cp, t, rateHz } = await readPressure(artifact);
      const coefficients = forceCoefficients(cp.subarray(0, samples.length * taps.length), taps, referenceLengthM);
      return drawChart(
        {
          x: { label: timeLabel(rateHz !== undefined) },
          y: { label: 'Force coefficient', nice: true },
          marks: [
            ruleY([0], { stroke: MUTED }),
            curves.map(({ force, colour }) =>
              lineY(samples, { x: (i) => t[i], y: (i) => coefficients[force][i], stroke: colour, strokeWidth: 1 }),
            ),
          ],
        },
        [...curves],
      );
    },
  };
}
