import { forgeOfCi } from '../forge/run.ts';
import { jobEnvironment } from '../support/forge-variables.ts';
import { askGit } from './git.ts';

/** Asks a remote with the clone's own login, and where that fails in a CI job, with the job's token. */
export async function askRemote(root: string, args: string[]): Promise<string | undefined> {
  const answer = await askGit(root, args);
  const env = answer === undefined && jobLogin();
  return env ? askGit(root, args, { env }) : answer;
}

/** Git's settings for one command. The token is never stored, and goes to no server but the job's own. */
function jobLogin(): Record<string, string> | undefined {
  const env = jobEnvironment();
  const forge = forgeOfCi(env);
  const [server, user, token] =
    forge === 'github'
      ? [env.GITHUB_SERVER_URL, 'x-access-token', env.GITHUB_TOKEN || env.GH_TOKEN]
      : [env.CI_SERVER_URL, 'gitlab-ci-token', env.CI_JOB_TOKEN];
  if (!forge || !server || !token || !URL.canParse(server)) return undefined;
  const home = `${server.replace(/\/$/, '')}/`;
  const settings = [
    // An empty value drops a header that the checkout stored.
    [`http.${home}.extraHeader`, ''],
    [`http.${home}.extraHeader`, `Authorization: Basic ${btoa(`${user}:${token.trim()}`)}`],
    // Submodules are often named by their SSH address.
    [`url.${home}.insteadOf`, `git@${new URL(home).hostname}:`],
  ];
  const first = Number(env.GIT_CONFIG_COUNT ?? 0);
  const variables = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  return { ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(first + settings.length) };
}
