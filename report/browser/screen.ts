import type { PlayerData, View } from '../player/data.ts';
import { MASKED } from '../plot/levels.ts';
import { find } from './dom.ts';

export type Pixel = { column: number; row: number };

/** A canvas that lies over the still picture of a field, and shows any frame of it. */
export class Screen {
  private readonly canvas: HTMLCanvasElement;
  private readonly image: ImageData;

  static async open(stage: Element, { x, y }: PlayerData, view: View, film: number): Promise<Screen> {
    const { title, bytes } = view.films[film];
    const deflated = new Blob([Uint8Array.from(atob(bytes), (character) => character.charCodeAt(0))]);
    const levels = await new Response(deflated.stream().pipeThrough(new DecompressionStream('deflate'))).arrayBuffer();
    return new Screen(stage, title, view, new Uint8Array(levels), x.length, y.length);
  }

  private constructor(
    private readonly stage: Element,
    private readonly title: string,
    private readonly view: View,
    private readonly levels: Uint8Array,
    width: number,
    height: number,
  ) {
    this.canvas = Object.assign(find<HTMLCanvasElement>(stage, 'canvas'), { width, height });
    this.image = new ImageData(width, height);
    this.image.data.fill(255);
  }

  /** The stage must be visible. Percentages then hold at any size of the window. */
  fit(): void {
    const outer = this.stage.getBoundingClientRect();
    const { left, top, width, height } = find(this.stage, '.field').getBoundingClientRect();
    Object.assign(this.canvas.style, {
      left: `${(100 * (left - outer.left)) / outer.width}%`,
      top: `${(100 * (top - outer.top)) / outer.height}%`,
      width: `${(100 * width) / outer.width}%`,
      height: `${(100 * height) / outer.height}%`,
    });
  }

  paint(frame: number): void {
    const { data, width, height } = this.image;
    const levels = this.levels.subarray(frame * width * height, (frame + 1) * width * height);
    for (const [pixel, level] of levels.entries()) data.set(this.view.palette[level], 4 * pixel);
    this.canvas.getContext('2d')?.putImageData(this.image, 0, 0);
  }

  /** Gives no more digits than a byte a value can vouch for. */
  describe(frame: number, { column, row }: Pixel): string {
    const { coded, clipped, unit } = this.view;
    const level = this.levels[(frame * this.image.height + row) * this.image.width + column];
    if (level === MASKED) return `${this.title}: masked`;
    const step = (coded[1] - coded[0]) / (MASKED - 1);
    const place = 10 ** Math.round(Math.log10(step || 1e-3));
    const value = Number((Math.round((coded[0] + level * step) / place) * place).toPrecision(6));
    const bound = clipped[0] && level === 0 ? '≤ ' : clipped[1] && level === MASKED - 1 ? '≥ ' : '';
    return `${this.title}: ${bound}${value} ${unit}`;
  }

  onPoint(listener: (pixel: Pixel) => void): void {
    const index = (share: number, count: number): number => Math.max(0, Math.min(count - 1, Math.floor(share * count)));
    const report = ({ clientX, clientY }: PointerEvent): void => {
      const { left, top, width, height } = this.canvas.getBoundingClientRect();
      listener({
        column: index((clientX - left) / width, this.image.width),
        row: index((clientY - top) / height, this.image.height),
      });
    };
    this.canvas.addEventListener('pointermove', report);
    this.canvas.addEventListener('pointerdown', report);
  }
}
