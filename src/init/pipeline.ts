import type { Planned } from './files.ts';
import type { Needs } from './needs.ts';
import type { Source } from './source.ts';

/** What a forge's CI files are made from. */
export interface Pipeline extends Needs {
  /** The repository's top folder. */
  root: string;
  /** The config's folder, from there. */
  directory: string;
  /** Of the job, and so of the required check. */
  name: string;
  /** Without one, the jobs read the CI variable `EVALATCH_SOURCE`. */
  source?: Source;
  shards: number;
}

export interface CiFiles {
  files: Planned[];
  /** What is left for the user to do, in order. */
  steps: string[];
}
