import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { ignoringErrors } from '../../support/values.ts';
import { PYTHON_IN_VENV } from '../../workers/user-code.ts';
import { bytesOf } from '../files.ts';

const LARGEST_SCRIPT = 2 ** 16;

/**
 * Makes an empty virtual environment that also finds the packages of `lower`, so that nothing can be installed into
 * that one. False where `lower` is no plain virtual environment.
 */
export function layerOver(lower: string, upper: string): boolean {
  const versions = ignoringErrors(() => fs.readdirSync(join(lower, 'lib'))) ?? [];
  const site = [...versions.map((version) => join('lib', version)), 'Lib']
    .map((folder) => join(folder, 'site-packages'))
    .find((folder) => fs.existsSync(join(lower, folder)));
  if (!site || !fs.existsSync(join(lower, 'pyvenv.cfg'))) return false;
  const bin = dirname(PYTHON_IN_VENV);
  for (const folder of [site, bin]) fs.mkdirSync(join(upper, folder), { recursive: true });
  fs.copyFileSync(join(lower, 'pyvenv.cfg'), join(upper, 'pyvenv.cfg'));
  fs.writeFileSync(
    join(upper, site, 'lower.pth'),
    `import site; site.addsitedir(${JSON.stringify(join(lower, site))})\n`,
  );
  for (const name of fs.readdirSync(join(lower, bin))) {
    const [from, to] = [join(lower, bin, name), join(upper, bin, name)];
    const stats = fs.lstatSync(from);
    const script = stats.isFile() && stats.size < LARGEST_SCRIPT ? bytesOf(from) : '';
    // Each script names its environment.
    if (script.includes(lower))
      fs.writeFileSync(to, script.replaceAll(lower, upper), { mode: stats.mode, encoding: 'latin1' });
    else fs.cpSync(from, to, { recursive: true, verbatimSymlinks: true, mode: fs.constants.COPYFILE_FICLONE });
  }
  return true;
}
