import { valuesOf } from '../../analysis/algebra/values-of.ts';
import { dot, least, sum } from '../../analysis/statistics.ts';
import { tf } from '../../runtime/tensorflow.ts';
import type { RegressorLayout, Window } from '../../schemas/artifacts/estimator.ts';
import type { P2zSettings } from '../../schemas/steps/train-p2z.ts';
import type { WeightValues } from '../network/weights.ts';
import { linear } from './linear.ts';
import { local } from './local.ts';
import { network, pilotSettings, usualNetwork } from './network.ts';
import { committee, type Fitted, type Problem, type RegressorKind, type Trials } from './regressor.ts';

/** The weight of transported snapshots where they are sound, and one for where they are doubtful. */
const [FULL_TRANSPORT, LIGHT_TRANSPORT] = [4, 0.5];
/** Transport that gains less than this share at its full weight may gain more at the light one. */
const CLEAR_GAIN = 0.1;
/** With more examples than this in a trial, transport costs much memory and has little to add. */
const MOST_TRANSPORTED = 8192;
/** A pilot that misses less than this share of the variance, as in a periodic wake, leaves transport nothing to add. */
const SOLVED = 0.005;
/** A pilot trains briefly, so it gets as much less to learn from. It then overfits about as the real network would. */
const PILOT_EXAMPLES = { share: 0.4, least: 300 };
/** Pilots scatter by a few percent, so a choice must gain this share to be believed. */
const NOTABLE_GAIN = 0.04;
/** A pilot that explains less than this share of what a ridge does, as in turbulence, is not worth growing. */
const HOPELESS = 0.75;
/** Shares are multiples of one over this. */
const SHARE_STEPS = 20;

const PARTS = { linear, local, mlp: network('mlp'), recurrent: network('recurrent') };
type Part = keyof typeof PARTS;

interface Layout {
  model: 'blend';
  parts: { share: number; layout: RegressorLayout }[];
}

/** A network and the two ridges, in the shares that do best on the validation frames. Which wins depends on the flow. */
export const blend: RegressorKind<Layout> = {
  settings: PARTS.mlp.settings.filter((name) => name !== 'preset'),
  tune,

  async fit(problem, settings, supervisor) {
    const fits: Fitted[] = [];
    // No user can ask for no network. Only `tune` does.
    const networks = settings.ensemble === 0 ? [] : [usualNetwork(problem.lags)];
    for (const part of [...networks, 'local', 'linear'] as const) {
      fits.push(await kindOf({ model: part }).fit(problem, { ...settings, preset: undefined }, supervisor));
    }
    const { shares, validationLoss } = bestShares(fits.map((fit) => validationErrors(problem, fit)));
    const kept = fits.map((fit, index) => ({ ...fit, share: shares[index] })).filter(({ share }) => share > 0);
    const weights = kept.flatMap(({ layout, weights }) =>
      Object.entries(weights).map(([name, values]) => [`${layout.model}/${name}`, values]),
    );
    return {
      layout: { model: 'blend', parts: kept.map(({ share, layout }) => ({ share, layout })) },
      weights: Object.fromEntries(weights),
      validationLoss,
      trained: fits[0].trained,
      chosen: fits[0].chosen,
      shares: Object.fromEntries(fits.map(({ layout }, index) => [layout.model, shares[index]])),
    };
  },

  load(shape, weights, { parts }) {
    const loaded = parts.map(({ share, layout }) => ({
      share,
      regressor: kindOf(layout).load(shape, weightsOf(layout, weights), layout),
    }));
    return committee(
      (inputs) =>
        loaded.flatMap(({ share, regressor }) =>
          regressor.opinions(inputs).map((opinion) => ({ ...opinion, share: share * opinion.share })),
        ),
      () => {
        for (const { regressor } of loaded) regressor.dispose();
      },
    );
  },
};

/** Pilots, which are small networks, stand in for the real one, so that it is trained only once. */
async function tune({ usual, problem, loss, bestWindow }: Trials, settings: P2zSettings) {
  const { seed } = settings;
  const { lags, train, transported } = problem();
  const examples = Math.min(
    train.count,
    Math.max(PILOT_EXAMPLES.least, Math.round(PILOT_EXAMPLES.share * train.count)),
  );
  const pilot = (transport: number, window = usual): Promise<number> =>
    loss({ model: usualNetwork(lags), ...pilotSettings(examples, transport, seed) }, window, examples);
  const bestTransport = async (): Promise<number> => {
    if (!transported || train.count > MOST_TRANSPORTED) return 0;
    const without = await pilot(0);
    if (without < SOLVED) return 0;
    const isClear = (await pilot(FULL_TRANSPORT)) < (1 - CLEAR_GAIN) * without;
    const isFull = isClear || (await pilot(FULL_TRANSPORT)) < (await pilot(LIGHT_TRANSPORT));
    const weight = isFull ? FULL_TRANSPORT : LIGHT_TRANSPORT;
    return (await pilot(weight)) < (1 - NOTABLE_GAIN) * without ? weight : 0;
  };
  const transport = settings.transport ?? (await bestTransport());
  const ofNetwork = await pilot(transport);
  const ofLinear = await loss({ model: 'linear', seed: 0 }, usual, examples);
  const ofLocal = await loss({ model: 'local', seed: 0 }, usual, examples);
  const ofRidge = Math.min(ofLinear, ofLocal);
  if (ofRidge < ofNetwork) {
    const window = await bestWindow(ofLocal < ofLinear ? 'local' : 'linear');
    if (1 - ofNetwork < HOPELESS * (1 - ofRidge)) return { window, transport, ensemble: settings.ensemble ?? 0 };
    // The real network may yet overtake the ridge, so the window must not harm it.
    return { window: (await pilot(transport, window)) < (1 + NOTABLE_GAIN) * ofNetwork ? window : usual, transport };
  }
  // Pilots cost too much to try every window, so the cheapest model proposes one.
  const proposed = await bestWindow('linear');
  const gainsBy = async (lossWith: (window: Window) => Promise<number>): Promise<boolean> =>
    (await lossWith(proposed)) < (1 - NOTABLE_GAIN) * (await lossWith(usual));
  const isBetter =
    (await gainsBy((window) => loss({ model: 'linear', seed: 0 }, window))) &&
    (await gainsBy((window) => pilot(transport, window)));
  return { window: isBetter ? proposed : usual, transport };
}

function kindOf({ model }: RegressorLayout): RegressorKind {
  return PARTS[model as Part];
}

function weightsOf({ model }: RegressorLayout, weights: WeightValues): WeightValues {
  const own = Object.entries(weights).filter(([name]) => name.startsWith(`${model}/`));
  return Object.fromEntries(own.map(([name, values]) => [name.slice(model.length + 1), values]));
}

function validationErrors(problem: Problem, { layout, weights }: Fitted): Float32Array {
  const { validation, lags, channels } = problem;
  const { predict, dispose } = kindOf(layout).load(problem, weights, layout);
  const errors = valuesOf(() =>
    predict(tf.tensor(validation.inputs, [validation.count, lags, channels]))
      .flatten()
      .sub(validation.targets),
  );
  dispose();
  return errors;
}

function bestShares(errors: Float32Array[]): { shares: number[]; validationLoss: number } {
  const products = errors.map((a) => errors.map((b) => dot(a, b) / a.length));
  const lossOf = (shares: number[]): number => sum(products.map((row, part) => shares[part] * dot(row, shares)));
  const ways = waysToShare(SHARE_STEPS, errors.length).map((way) => way.map((steps) => steps / SHARE_STEPS));
  const shares = least(ways, lossOf);
  return { shares, validationLoss: lossOf(shares) };
}

/** Every list of `parts` whole numbers that add up to `total`. */
function waysToShare(total: number, parts: number): number[][] {
  if (parts === 1) return [[total]];
  const firsts = Array.from({ length: total + 1 }, (_, first) => first);
  return firsts.flatMap((first) => waysToShare(total - first, parts - 1).map((rest) => [first, ...rest]));
}
