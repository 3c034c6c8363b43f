import { DEFAULT_LIMITS } from '../../src/decide/limits.ts';

export interface Curve {
  label: string;
  points: [pointsLost: number, percentRed: number][];
}

/** Okabe and Ito's colours, which colour-blind readers can tell apart. */
const COLOURS = ['#56b4e9', '#0072b2', '#009e73', '#d55e00', '#999999'];

export function plot(curves: readonly Curve[]): string {
  const drops = curves[0]?.points.map(([drop]) => drop) ?? [];
  const most = Math.max(...drops);
  const x = (drop: number) => Math.round(64 + (drop / most) * 630);
  const y = (red: number) => Math.round(320 - red * 3);
  const text = (left: number, top: number, words: string | number, anchor = 'middle', rest = '') =>
    `<text x="${left}" y="${top}" text-anchor="${anchor}"${rest}>${words}</text>`;
  const line = (points: Curve['points'], colour: string, rest = '') =>
    `<polyline points="${points.map(([drop, red]) => `${x(drop)},${y(red)}`).join(' ')}" fill="none" stroke="${colour}"${rest}/>`;
  const across = (red: number, from = 0, to = most): Curve['points'] => [from, to].map((drop) => [drop, red]);
  const limit = 100 * DEFAULT_LIMITS.maxDrop;
  return [
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 375" font-family="sans-serif" font-size="13">',
    '<title>Share of runs that are red, against the true drop in pass rate</title>',
    '<rect width="720" height="375" fill="#fff"/>',
    ...[0, 25, 50, 75, 100].flatMap((red) => [line(across(red), '#e5e5e5'), text(56, y(red) + 4, `${red}%`, 'end')]),
    ...drops.map((drop) => text(x(drop), 340, drop)),
    text(x(most / 2), 364, 'True drop in pass rate, in points'),
    text(-y(50), 16, 'Runs that are red', 'middle', ' transform="rotate(-90)"'),
    line(
      [0, 100].map((red) => [limit, red]),
      '#444',
      ' stroke-dasharray="4"',
    ),
    text(x(limit) - 6, y(92), 'maxDrop', 'end'),
    ...curves.flatMap(({ label, points }, index) => {
      const [colour, height] = [COLOURS[index % COLOURS.length] ?? 'black', 6 * (curves.length - index)];
      return [
        line(points, colour, ' stroke-width="2.5"'),
        line(across(height, 0.65 * most, 0.68 * most), colour, ' stroke-width="4"'),
        text(x(0.69 * most), y(height) + 4, label, 'start'),
      ];
    }),
    '</svg>\n',
  ].join('\n');
}
