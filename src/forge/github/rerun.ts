import { setTimeout as sleep } from 'node:timers/promises';
import { jobEnvironment } from '../../support/forge-variables.ts';
import { refuse } from '../../support/problems.ts';
import type { Environment } from '../../workers/user-code.ts';
import { requireCi } from '../detect.ts';
import { accountOf, GitHub } from './forge.ts';
import { githubEvent } from './run.ts';

const FIRST_POLL_MS = 1000;
const LONGEST_POLL_MS = 30_000;

/**
 * Runs the gate again after a waiver comment was written, edited or deleted, since only a pull request's own run
 * counts as its check. Returns what it did.
 */
export async function rerunGate(workflow: string, env: Environment = jobEnvironment()): Promise<string> {
  const { repository, change } = requireCi(env);
  const { comment } = githubEvent(env);
  if (!change || !comment) refuse(undefined, "This works only on GitHub's issue_comment event, for a pull request.");
  const github = new GitHub(repository);
  const author = accountOf(comment.user);
  // Otherwise anyone could keep the runners busy.
  if (!(await github.canWrite(author))) return `${author.name} has no write access, so the gate was not run again.`;

  const { head, source } = await github.change(change.number);
  // A run that is under way has read the comments already, and can't be restarted until it ends.
  for (let wait = FIRST_POLL_MS; ; wait = Math.min(2 * wait, LONGEST_POLL_MS)) {
    const runs = await github.runs(workflow, { head_sha: head, branch: source.branch });
    const newest = runs.find((run) => run.head_repository?.id === source.repository);
    if (!newest) refuse(undefined, `${workflow} has no run for ${head.slice(0, 7)}.`, 'Push a commit to start one.');
    if (newest.status === 'completed') {
      await github.api.call('POST', `/actions/runs/${newest.id}/rerun`, {});
      return `Run ${newest.id} was started again.`;
    }
    await sleep(wait);
  }
}
