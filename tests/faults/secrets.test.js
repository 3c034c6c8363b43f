import { describe, expect, it } from 'vitest';
import { project, startServer } from '../support/index.js';
import { quiz, quizAnswer, quizCases } from '../support/quiz.js';
import { filesUnder, HARMLESS } from './support.js';

/** Every escaping changes it, and none changes its last word. */
const KEY = 'sk-made/up+"key"=\\&<TELLTALE';
const SPELLINGS = [KEY, JSON.stringify(KEY), JSON.stringify(KEY).replaceAll('/', '\\/'), encodeURIComponent(KEY)];
const REPORTS = {
  eval: ['json', 'jsonl', 'yaml', 'md', 'html', 'xml', 'csv'],
  check: ['json', 'md', 'html', 'xml', 'csv'],
};

/** Runs each command with every report, and returns the names of whatever holds the secret. */
async function leaks(repo, env) {
  const out = project();
  const texts = {};
  const run = async (...args) => {
    const { output } = await repo.run([...args, '--cache-dir', out.path('cache')], { env });
    expect(output).not.toContain('This was not expected');
    texts[args[0]] = output;
  };
  await run('baseline');
  repo.write(HARMLESS);
  for (const [command, formats] of Object.entries(REPORTS)) {
    await run(command, '-o', ...formats.map((format) => out.path(`${command}.${format}`)));
    expect(formats.filter((format) => !out.has(`${command}.${format}`))).toEqual([]);
  }
  const written = repo.git('ls-files', '--others').split('\n').filter(Boolean);
  Object.assign(texts, filesUnder(out.dir), Object.fromEntries(written.map((name) => [name, repo.read(name)])));
  expect(texts.check + texts.eval).toContain('[secret:');
  return Object.keys(texts).filter((name) => texts[name].includes('TELLTALE'));
}

describe('a secret reaches no log, store, baseline or report', () => {
  it('when the server echoes it in an error', async () => {
    const answer = () => ({ status: 401, body: `Wrong key: ${SPELLINGS.join(' ')}` });
    const { repo } = await quiz({ cases: quizCases(2), answer });
    expect(await leaks(repo, { OPENAI_API_KEY: KEY })).toEqual([]);
  });

  it('when the model says it, or puts it in a tool call', async () => {
    const answer = (prompt) => {
      const call = { id: '1', type: 'function', function: { name: 'send', arguments: JSON.stringify({ KEY }) } };
      if (prompt.endsWith('2')) return { body: { choices: [{ message: { tool_calls: [call] } }] } };
      return `${prompt.includes('kind') ? 'No' : quizAnswer(prompt)} ${SPELLINGS.join(' ')}`;
    };
    const { repo } = await quiz({ cases: quizCases(2), answer });
    expect(await leaks(repo, { OPENAI_API_KEY: KEY })).toEqual([]);
  });

  it('when the app returns it or crashes with it', async () => {
    const app = `export default (prompt) => {
      if (prompt.includes('kind')) throw new Error(JSON.stringify([process.env.SHOP_TOKEN, process.env.DATABASE_URL]));
      return { output: { right: process.env.SHOP_TOKEN }, metadata: { url: process.env.DATABASE_URL } };
    };`;
    const config = { providers: ['file://app.mjs'] };
    const { repo } = await quiz({ cases: quizCases(1), config, files: { 'app.mjs': app } });
    const env = { SHOP_TOKEN: KEY, DATABASE_URL: 'postgres://shop:p%40ss-TELLTALE@127.0.0.1/shop' };
    expect(await leaks(repo, env)).toEqual([]);
  });

  it("when it is in an endpoint's URL, and the endpoint echoes the request", async () => {
    const { url } = await startServer(({ url, headers }) => {
      const login = Buffer.from(headers.authorization.slice('Basic '.length), 'base64');
      return { body: `${url} ${login} ${headers['x-gateway-key']}` };
    });
    const id = `${url.replace('//', '//shop:pass-TELLTALE@')}/chat?api_key=${encodeURIComponent(KEY)}`;
    const config = { providers: [{ id, config: { headers: { 'x-gateway-key': 'gateway-TELLTALE' } } }] };
    const { repo } = await quiz({ cases: quizCases(2), config });
    expect(await leaks(repo)).toEqual([]);
  });

  it.each([
    ['the user name', (url) => ({ id: url.replace('//', '//k9TELLTALE7q@') })],
    ['a query value of any name', (url) => ({ id: `${url}/chat?api-version=2024-10-21&u=k9TELLTALE7q` })],
    ['a query parameter', (url) => ({ id: url, config: { queryParams: { u: 'k9TELLTALE7q' } } })],
  ])("when it is %s of an endpoint's URL", async (_, providerAt) => {
    const { url } = await startServer(() => ({ body: 'Unknown caller k9TELLTALE7q' }));
    const { repo } = await quiz({ cases: quizCases(1), config: { providers: [providerAt(url)] } });
    expect(await leaks(repo)).toEqual([]);
  });

  it('when only its place or its shape gives it away', async () => {
    const env = {
      DB_PASS: 'horse TELLTALE',
      GH_PAT: 'TELLTALE-pat',
      MONGODB_URI: 'mongodb://shop:TELLTALE@127.0.0.1:1,127.0.0.1:2/shop',
      SEARCH: 'Server=127.0.0.1;Password=TELLTALE2;',
      BILLING: 'x7TELLTALEq9Zk2Vb8Lm4Rt',
    };
    const app = `const tell = ['TELL', 'TALE'].join('');
      const own = ['sk-proj-' + tell.repeat(4), 'postgres://shop:k9' + tell + '@127.0.0.1/shop'];
      export default (prompt) => {
        const all = [...own, ...${JSON.stringify(Object.keys(env))}.map((name) => process.env[name])].join('\\n');
        if (prompt.endsWith('2')) throw new Error(all);
        return { output: prompt.includes('kind') ? all : 'right ' + all };
      };`;
    const config = { providers: ['file://app.mjs'] };
    const { repo } = await quiz({ cases: quizCases(2), config, files: { 'app.mjs': app } });
    expect(await leaks(repo, env)).toEqual([]);
  });
});

it('hides no ordinary text', async () => {
  const text = [
    'Use sk-learn for task-management-recommendations, in production with gpt-4o-mini on 2024-10-21.',
    'postgres://user:password@localhost/db, Authorization: Bearer YOUR_ACCESS_TOKEN_HERE, ?api_key=YOUR_API_KEY_GOES_HERE',
    'Order 123e4567-e89b-12d3-a456-426614174000 of feature/JIRA-1234-AddLoginPage is for the readonly user.',
  ].join(' ');
  const { repo } = await quiz({ cases: quizCases(1), answer: () => text });
  const env = {
    SEARCH_URL: 'http://readonly@127.0.0.1/?stage=production&model=gpt-4o-mini&api-version=2024-10-21',
    ORDER_ID: '123e4567-e89b-12d3-a456-426614174000',
    TOPIC: 'feature/JIRA-1234-AddLoginPage',
    AUTH_MODE: 'password',
  };
  expect((await repo.report(['eval'], { env })).result.results.results[0].response.output).toBe(text);
});

it('grades an answer as it was given, by drawing it again where its secret cannot be put back', async () => {
  const said = { 1: `sk-proj-${'a1B2'.repeat(8)}`, 2: 'first-password', 3: 'A [secret:of-its-own] text' };
  const cases = quizCases(3, (n) => ({
    assert: [{ type: 'javascript', value: `output.length === ${said[n].length}` }],
  }));
  const { repo, model } = await quiz({ cases, answer: (prompt) => said[prompt.at(-1)] });
  const paid = [];
  for (const DB_PASS of [said[2], said[2], 'another-password']) {
    expect((await repo.run(['eval'], { env: { DB_PASS } })).code).toBe(0);
    paid.push(model.requests.splice(0).length);
  }
  expect(paid).toEqual([3, 1, 2]);
});

it('still tells two addresses apart by a value that it hides', async () => {
  const { url } = await startServer(({ url }) => ({ body: url.includes('k9Zq') ? 'right' : 'wrong' }));
  const { repo } = await quiz({ cases: quizCases(1), config: { providers: [`${url}/?app={{env.APP}}`] } });
  const codeWith = async (APP) => (await repo.run(['eval'], { env: { APP } })).code;
  expect([await codeWith('k9Zq7x2Vb8'), await codeWith('m4Rt7x2Vb8')]).toEqual([0, 100]);
});

it('lets a check see a leaked secret in a stored answer too', async () => {
  const headers = (token) => ({ config: { headers: { 'x-token': token } } });
  const providers = ['first-token', 'second-token'].map((token) => ({ id: `openai:${token[0]}`, ...headers(token) }));
  const cases = quizCases(1, () => ({ assert: [{ type: 'not-contains', value: 'first-token' }] }));
  const { repo, model } = await quiz({ cases, config: { providers }, answer: (_, { headers }) => headers['x-token'] });
  for (const _ of ['paid', 'stored']) {
    const { result } = await repo.report(['eval']);
    expect(result.results.results.map(({ success }) => success)).toEqual([false, true]);
  }
  expect(model.requests).toHaveLength(2);
});
