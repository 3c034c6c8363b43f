/** Puts base's version, or a program that reports the attempt, in place of each file that was made from head's. */

import * as fs from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { quote } from 'shlex';
import type { Defer } from '../support/cleanup.ts';
import { isInside } from '../support/paths.ts';
import { ignoringErrors } from '../support/values.ts';
import { isDependencies, pathsUnder } from './borrow.ts';
import type { Checkout } from './checkout.ts';
import type { Provenance } from './provenance.ts';

export class StandIns {
  #count = 0;

  /** They are kept in `dir`, which holds only what is base's. `alarm` is the file in which base's processes note what they could not be kept from. */
  constructor(
    private readonly provenance: Provenance,
    private readonly dir: string,
    private readonly alarm: string,
  ) {}

  /** Its path, where the file needs one. */
  of(file: string, folder = join(this.dir, `stand-in-${++this.#count}`)): string | undefined {
    const standIn = !isInside(this.dir, file) && this.provenance.standInFor(file);
    if (!standIn) return undefined;
    const path = join(folder, basename(file));
    const { mode } = fs.statSync(file);
    fs.mkdirSync(folder, { recursive: true });
    if (standIn === 'unbuilt') {
      fs.writeFileSync(path, `#!/bin/sh\necho ${quote(fs.realpathSync(file))} >> ${quote(this.alarm)}\nexit 1\n`, {
        mode,
      });
    } else if ('link' in standIn) {
      // "npm link" makes its target executable, which git may not know.
      fs.chmodSync(standIn.link, mode);
      fs.symlinkSync(standIn.link, path);
    } else {
      fs.writeFileSync(path, standIn.bytes, { mode, encoding: 'latin1' });
    }
    return path;
  }

  /** The search path with those of its programs first. */
  onPath(searchPath: string): string {
    const bin = join(this.dir, 'stand-ins');
    for (const program of programsOn(searchPath)) this.of(program, bin);
    return fs.existsSync(bin) ? bin + delimiter + searchPath : searchPath;
  }

  /** Among the ignored data that the checkout borrows. `defer` undoes it, since blame uses a checkout again. */
  inData(ignored: readonly string[], { translate }: Checkout, defer: Defer): void {
    for (const source of ignored) {
      const loan = translate(source);
      if (ignoringErrors(() => fs.readlinkSync(loan)) !== source || isDependencies(source)) continue;
      for (const file of [source, ...pathsUnder(source)]) {
        const standIn = this.of(file);
        if (!standIn) continue;
        replaceInLoan(loan, relative(source, file), standIn);
        defer(() => fs.existsSync(dirname(loan)) && relink(source, loan));
      }
    }
  }
}

/** For each name, the file that a shell would find. */
export function programsOn(searchPath = ''): string[] {
  const programs = new Map<string, string>();
  for (const folder of searchPath.split(delimiter).filter(isAbsolute).reverse()) {
    for (const name of ignoringErrors(() => fs.readdirSync(folder)) ?? []) programs.set(name, join(folder, name));
  }
  return [...programs.values()];
}

/** Each linked folder on the way becomes a folder of links, so that nothing is written to the working tree. */
function replaceInLoan(loan: string, rest: string, standIn: string): void {
  let path = loan;
  for (const name of rest.split(sep).filter(Boolean)) {
    if (fs.lstatSync(path).isSymbolicLink()) {
      const source = fs.readlinkSync(path);
      fs.rmSync(path);
      fs.mkdirSync(path);
      for (const entry of fs.readdirSync(source)) fs.symlinkSync(join(source, entry), join(path, entry));
    }
    path = join(path, name);
  }
  relink(standIn, path);
}

function relink(target: string, path: string): void {
  fs.rmSync(path, { recursive: true, force: true });
  fs.symlinkSync(target, path);
}
