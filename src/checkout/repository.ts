import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { askGit } from '../git/git.ts';
import type { Checkout } from './checkout.ts';

/**
 * Makes `root` a repository at the checkout's commit, for apps and build tools that ask git for a version.
 * It reads the user's objects and tags, and has no remote, login or hook.
 */
export async function giveRepository(root: string, { original, commit }: Checkout): Promise<void> {
  const [head, common, tags] = await Promise.all([
    commit(),
    askGit(original, ['rev-parse', '--git-common-dir']),
    askGit(original, ['show-ref', '--tags']),
  ]);
  if (!head || !common) return;
  const shallow = resolve(original, common, 'shallow');
  const isSha256 = head.length === 64;
  const files = {
    HEAD: head,
    config: isSha256 ? '[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256' : '',
    'objects/info/alternates': resolve(original, common, 'objects'),
    ...(tags && { 'packed-refs': tags }),
    ...(existsSync(shallow) && { shallow: readFileSync(shallow, 'utf8').trim() }),
  };
  mkdirSync(join(root, '.git/refs'), { recursive: true });
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, '.git', name)), { recursive: true });
    writeFileSync(join(root, '.git', name), `${text}\n`);
  }
}
