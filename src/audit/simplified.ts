import { once } from '../support/values.ts';

const HAN = /\p{Script=Han}/u;
/** Its tables are read only where a text has Chinese in it. */
const converter = once(() => {
  const { Converter }: typeof import('opencc-js/t2cn') = require('opencc-js/t2cn');
  return Converter({ from: 'tw', to: 'cn' });
});

/** One form for a Chinese character, whether it is traditional or simplified. Any other character stays as it is. */
export function simplified(character: string): string {
  if (!HAN.test(character)) return character;
  const convert = converter();
  // 麼 becomes 么, which is also a traditional character, so only the second step brings both to the same.
  return convert(convert(character));
}
