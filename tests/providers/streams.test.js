import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { startServer } from '../support/index.js';
import { ask } from './support.js';

const outcomes = ({ rows, output }) => rows?.map(({ response }) => response.error ?? response.output) ?? output;
const error = (part) => expect.stringContaining(part);

describe('what code returns is awaited and joined', () => {
  async function expectOutputs(file, source, table) {
    const tests = table.map((_, n) => ({ vars: { n } }));
    const files = { [file]: source(table.map(([code]) => code)) };
    const run = await ask([`file://${file}`], { prompt: '{{n}}', files, config: { tests } });
    expect(outcomes(run)).toEqual(table.map(([, output]) => output));
  }

  it('in JavaScript', () =>
    expectOutputs(
      'app.mjs',
      (replies) => `import { Readable } from 'node:stream';
        async function* pieces(...all) { yield* all; }
        const bytes = Buffer.from('抱歉');
        export default (n) => [${replies.map((reply) => `() => (${reply})`)}][n]();`,
      [
        ['{ output: Promise.resolve("sorry") }', 'sorry'],
        ['pieces("sor", "ry")', 'sorry'],
        ['{ output: ["sor", "ry"].values() }', 'sorry'],
        [
          '{ output: { a: [Promise.resolve(1)], b: pieces("sor", "ry"), c: new Set([1]) } }',
          { a: [1], b: 'sorry', c: [1] },
        ],
        ['{ output: Readable.from([bytes.subarray(0, 1), bytes.subarray(1)]) }', '抱歉'],
        ['new Response("data: sor\\n\\ndata: ry\\n\\n")', 'sorry'],
        ['{ output: { textStream: pieces("sor", "ry") } }', 'sorry'],
        ['pieces({ text: "sor" }, { text: "ry" })', 'sorry'],
        ['pieces({ t: "sor" }, { t: "ry" })', error("Can't read the stream")],
        ['{ output: { a: Promise.reject(new Error("late")) } }', error('late')],
        ['{ output: () => "sorry", cost: 1 }', error('returned no output')],
        ['{ output: new Error("caught") }', error('caught')],
        ['{ output: undefined, cost: 1 }', error('returned no output')],
        ['new Response("Oops", { status: 500 })', error('status 500')],
      ],
    ));

  it('in Python', () =>
    expectOutputs(
      'app.py',
      (replies) =>
        [
          'import concurrent.futures, itertools',
          'async def later(value): return value',
          'async def pieces(*all):\n  for piece in all: yield piece',
          `def call_api(n, *_): return [${replies.map((reply) => `lambda: ${reply}`)}][int(n)]()`,
        ].join('\n'),
      [
        ['{"output": later("sorry")}', 'sorry'],
        ['(piece for piece in ["sor", None, "ry"])', 'sorry'],
        ['later({"output": pieces("sor", "ry")})', 'sorry'],
        ['{"output": {"a": [later(1)], "b": map(str, ["sor", "ry"])}}', { a: [1], b: 'sorry' }],
        ['{"output": concurrent.futures.ThreadPoolExecutor().submit(str, "sorry")}', 'sorry'],
        ['{"output": "抱歉".encode()}', '抱歉'],
        ['{"output": (1 / n for n in [0])}', error('ZeroDivisionError')],
        ['{"output": itertools.repeat("a")}', error('does not end')],
        ['{"output": later}', error('returned no output')],
        ['{"output": object()}', error('returned no output')],
      ],
    ));

  it('from a prompt function, a transform or a check', async () => {
    const files = {
      'prompt.py': 'def make(context):\n  yield "sor"\n  yield "ry"',
      'words.py': 'def get_assert(*_):\n  yield "sorry"\n  yield "regret"',
    };
    const assert = [
      { type: 'equals', value: 'sorry!' },
      { type: 'contains-any', value: 'file://words.py' },
      { type: 'javascript', value: '({ pass: Promise.resolve(true) })' },
    ];
    const provider = { id: 'echo', transform: '[Promise.resolve(output), "!"].values()' };
    const run = await ask([provider], { prompt: 'file://prompt.py:make', files, assert });
    expect([outcomes(run), run.code]).toEqual([['sorry!'], 0]);
  });
});

describe('an HTTP reply', () => {
  const SSE = { 'content-type': 'text/event-stream' };
  const sse = (...all) => all.map((it) => `data: ${typeof it === 'string' ? it : JSON.stringify(it)}\n\n`).join('');
  const lines = (...all) => all.map((it) => `${JSON.stringify(it)}\n`).join('');
  const chunk = (delta, finish_reason = null) => ({ choices: [{ delta, finish_reason }] });
  const block = (delta) => ({ type: 'content_block_delta', index: 0, delta });

  async function expectReadings(table, config) {
    const { url } = await startServer(({ body, response }) => {
      const [headers, bytes] = table[body.prompt];
      response.writeHead(200, headers).end(bytes);
    });
    const tests = table.map((_, n) => ({ vars: { n } }));
    const run = await ask([{ id: url, config: { maxRetries: 0, ...config } }], { prompt: '{{n}}', config: { tests } });
    expect(outcomes(run)).toEqual(table.map(([, , output]) => output));
  }

  it('that is streamed is joined', () =>
    expectReadings([
      [SSE, `: hello\n\n${sse('sor', 'ry', ' ', 42, '[DONE]')}`, 'sorry 42'],
      [{}, sse({ token: 'sor' }, { token: 'ry' }).replaceAll('\n', '\r\n'), 'sorry'],
      [
        SSE,
        sse(chunk({ reasoning_content: 'Hm.' }), chunk({ content: 'sor' }), chunk({ content: 'ry' }, 'stop')),
        'sorry',
      ],
      [
        SSE,
        sse(
          block({ type: 'thinking_delta', thinking: 'Hm.' }),
          block({ type: 'text_delta', text: 'sor' }),
          block({ type: 'text_delta', text: 'ry' }),
          { type: 'message_stop' },
        ),
        'sorry',
      ],
      [
        SSE,
        sse(
          { type: 'response.output_text.delta', delta: 'sor' },
          { type: 'response.output_text.delta', delta: 'ry' },
          { type: 'response.output_text.done', text: 'sorry' },
          { type: 'response.completed' },
        ),
        'sorry',
      ],
      [SSE, `data: sor\n\nevent: status\ndata: busy\n\ndata: ry\n\nevent: done\ndata: ok\n\n`, 'sorry'],
      [
        { 'content-type': 'application/json' },
        lines({ response: 'sor', done: false }, { response: 'ry', done: true }),
        'sorry',
      ],
      [{ 'content-type': 'application/x-ndjson' }, lines({ message: { content: 'sorry' } }), 'sorry'],
      [{}, 'f:{"messageId":"m"}\n0:"sor"\n0:"ry"\nd:{"finishReason":"stop"}\n', 'sorry'],
      [
        SSE,
        sse(
          chunk({ tool_calls: [{ index: 0, function: { name: 'refund', arguments: '{"a"' } }] }),
          chunk({ tool_calls: [{ index: 0, function: { arguments: ':1}' } }] }, 'tool_calls'),
        ),
        [{ type: 'function', function: { name: 'refund', arguments: '{"a":1}' } }],
      ],
      [SSE, 'Plain text under the wrong type', 'Plain text under the wrong type'],
      [{}, 'data: is a scheme of URLs.', 'data: is a scheme of URLs.'],
    ]));

  it('whose stream fails, stops short or is in no known form is an error', () =>
    expectReadings([
      [SSE, 'event: error\ndata: overloaded\n\n', error('has an error: overloaded')],
      [SSE, sse({ text: 'Fine' }, { error: { message: 'overloaded' } }), error('has an error: overloaded')],
      [SSE, sse(chunk({ content: 'I am' })), error('stopped before its end')],
      [SSE, `${sse({ text: 'I am' })}data: {"text":"sor`, error('stopped before its end')],
      [{}, lines({ response: 'I', done: false }, { response: ' am', done: false }), error('stopped before its end')],
      [SSE, sse({ t: 'sor' }, { t: 'ry' }), error('context.events')],
    ]));

  it('that is streamed can be read by transformResponse', () =>
    expectReadings(
      [
        [SSE, sse({ t: 'sor' }, { t: 'ry' }), 'sorry'],
        [SSE, sse({ text: 'sor' }, { text: 'ry' }), 'sorry'],
        [SSE, sse({ t: 'Fine' }, { type: 'error', errorText: 'overloaded' }), error('overloaded')],
      ],
      { transformResponse: 'context.events.map(({ data }) => data.t).join("") || text' },
    ));

  it('is decoded as its headers say, or is an error', () => {
    const gbk = Buffer.from('b1a7c7b8', 'hex');
    const typed = (charset) => ({ 'content-type': `text/plain; charset=${charset}` });
    return expectReadings([
      [typed('GBK'), gbk, '抱歉'],
      [{ ...typed('"gb2312"'), 'content-encoding': 'gzip' }, gzipSync(gbk), '抱歉'],
      [typed('utf-16'), Buffer.from('\ufeff抱歉', 'utf16le'), '抱歉'],
      [typed('ISO-8859-1'), Buffer.from('désolé', 'latin1'), 'désolé'],
      [typed('ISO-8859-1'), Buffer.from('抱歉'), '抱歉'],
      [{ 'content-encoding': 'br' }, brotliCompressSync('sorry'), 'sorry'],
      [{ 'content-encoding': 'deflate' }, deflateSync('sorry'), 'sorry'],
      [{ 'content-encoding': 'deflate' }, deflateRawSync('sorry'), 'sorry'],
      [{}, gbk, error("Can't decode")],
      [{}, gzipSync('sorry'), error("Can't decode")],
      [{ 'content-encoding': 'gzip' }, gzipSync('sorry').subarray(0, 14), error("Can't decode")],
      [{ 'content-encoding': 'gzip' }, gzipSync(Buffer.alloc(33 * 2 ** 20)), error("Can't decode")],
      [{ 'content-encoding': 'compress' }, 'sorry', error('"compress" is not supported')],
    ]);
  });
});
