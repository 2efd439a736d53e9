import { METRES, METRES_PER_SECOND, PASCALS, SECONDS } from '../schemas/units.ts';

/** What a column's heading says. */
export interface Label {
  /** As written. */
  text: string;
  /** Lower-case letters and digits only, without the unit. */
  name: string;
  /** Spelled as in the settings, if it is one that they know. */
  unit?: string;
}

const OTHER_UNITS = ['px', 'cp', 'Hz', 'kHz', 'deg', 'rad', 'dB'];
const UNITS = [METRES, METRES_PER_SECOND, SECONDS, PASCALS].flatMap(Object.keys).concat(OTHER_UNITS);
const SPELLINGS: [RegExp, string][] = [
  [/[µμ]/g, 'u'],
  [/met(er|re)s?/, 'm'],
  [/^milli/, 'm'],
  [/^centi/, 'c'],
  [/^(microns?|microm)$/, 'um'],
  [/sec(ond)?s?$/, 's'],
  [/^inch(es)?/, 'in'],
  [/^pascals?$/, 'pa'],
  [/^psi[dga]$/, 'psi'],
  [/^(degrees?|°)$/, 'deg'],
  [/^radians?$/, 'rad'],
  [/^(px|pix|pixels?)(\/(frame|dt|deltat))?$/, 'px'],
  [/^([cmu]?m)([.·*]?s\^?[-−]1|_s|ps|_per_s)$/, '$1/s'],
];

/** Reads `x [mm]`, `x (mm)`, `X mm`, `x_mm`, `x/mm` and `x in mm`, and DynamicStudio's `U pix[pix]`. */
export function parseLabel(text: string, unitBelow = ''): Label {
  const folded = text.normalize('NFKC');
  const [, bracketed] = /[[(]([^[\]]*)[\])]\s*$/.exec(folded) ?? [];
  let name = bracketed === undefined ? folded : folded.replace(/\s*(\([^()]*\))?\s*(\[[^[\]]*\])?\s*$/, '');
  let unit = knownUnit(bracketed ?? '') ?? bracketed;
  for (const { index, 0: mark } of name.matchAll(/ in |[\s_/,]+/gi)) {
    const suffix = knownUnit(name.slice(index + mark.length));
    if (!suffix || index === 0 || (unit && unit !== suffix)) continue;
    [name, unit] = [name.slice(0, index), suffix];
    break;
  }
  const below = unitBelow.replace(/^[[(]|[\])]$/g, '');
  unit ||= knownUnit(below) ?? below;
  return { text, name: plainName(name), unit: /^[-1 ]?$/.test(unit) ? undefined : unit };
}

export function knownUnit(text: string): string | undefined {
  const folded = text.normalize('NFKC').toLowerCase().replaceAll(' ', '');
  const spelled = SPELLINGS.reduce((unit, [pattern, usual]) => unit.replace(pattern, usual), folded);
  return text === 'mPa' ? undefined : UNITS.find((unit) => unit.toLowerCase() === spelled);
}

/** Bars are spelled out, or DaVis's `Velocity |V|` would be taken for `Velocity v`. */
function plainName(text: string): string {
  return text
    .toLowerCase()
    .replaceAll('|', 'abs')
    .replace(/[^\p{L}\p{N}]/gu, '');
}

export function isTimeLabel({ name }: Label): boolean {
  return /^(t|(elapsed|relative|rel|trigger|sample|frame)?time(s|stamps?)?|sec(ond)?s?|zeit|temps|xvalue)$/.test(name);
}

/** What a numbered family of channels shares. LabVIEW leaves its first one bare: `Untitled`, `Untitled 1`. */
export function stemOf({ name }: Label): string {
  return name.replace(/\d+/g, '');
}

/** A pressure of the tunnel or the room, and not of the wall. */
export function isReferenceLabel({ name }: Label): boolean {
  return /^(p|pressure)?(ref(erence)?|stat(ic)?|inf(ty)?|atm|amb(ient)?|baro(meter)?|tot(al)?|pitot|dyn(amic)?)(pressure)?$/.test(
    name,
  );
}

/** Pandas leaves the heading of its index empty, and names it `Unnamed: 0` when it is read again. */
export function isCounterLabel({ name }: Label, column: number): boolean {
  return name === ''
    ? column === 0
    : /^(index|unnamed0|no|nr|(frame|sample|scan|row)(no|number|index)?|count(er)?)$/.test(name);
}

export function listLabels(labels: readonly Label[]): string {
  const shown = labels.slice(0, 40).map(({ text }) => JSON.stringify(text));
  return shown.join(', ') + (labels.length > shown.length ? ', …' : '');
}
