// Bundles the CLI and the library with everything they need, so that the package has no dependencies to install.
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import * as esbuild from 'esbuild';
import { writeNotices } from './notices.mjs';

/** Large libraries that a run may not need. Each gets a file of its own, which is read only when it is used. */
const SET_APART = /^(@pydantic\/genai-prices|@redis\/client|@exodus\/bytes\/.*|opencc-js\/t2cn|parse5|yaml)$/;

const FOR_NODE = {
  outdir: 'dist',
  bundle: true,
  minify: true,
  platform: 'node',
  target: 'node20.19',
  external: ['fsevents', 'chokidar'],
  logLevel: 'warning',
};

const metafiles = [];
async function build(options) {
  metafiles.push((await esbuild.build({ ...options, metafile: true })).metafile);
}

rmSync('dist', { recursive: true, force: true });

const libraries = {};
const setApart = {
  name: 'set-apart',
  setup: ({ onResolve }) =>
    onResolve({ filter: SET_APART }, ({ path }) => {
      const name = `library-${path.match(/\w+/g).join('-')}`;
      libraries[name] = path;
      return { path: `./${name}.cjs`, external: true };
    }),
};

// One CommonJS file starts far sooner than a hundred ES modules, and V8 can keep its compiled code.
const AS_COMMONJS = {
  ...FOR_NODE,
  outExtension: { '.js': '.cjs' },
  supported: { 'dynamic-import': false },
  // It is only ever passed to createRequire(), which takes a path too.
  define: { 'import.meta.url': '__filename' },
};
await build({ ...AS_COMMONJS, entryPoints: { evalatch: 'src/launch/bundle.ts' }, plugins: [setApart] });
await build({ ...AS_COMMONJS, entryPoints: libraries });

const bundle = createRequire(import.meta.url)('../dist/evalatch.cjs');
const { configSchema } = await bundle.schema();
writeFileSync('dist/config.schema.json', `${JSON.stringify(configSchema(), null, 2)}\n`);

const built = readdirSync('dist').map((name) => readFileSync(`dist/${name}`));
const AS_LAUNCHER = {
  ...FOR_NODE,
  format: 'esm',
  define: { BUILD_HASH: `"${hash('sha256', Buffer.concat(built)).slice(0, 12)}"` },
};
const libraryEntry = `import { loadBundle } from './load.ts';
  export const { ${Object.keys(bundle.library())} } = loadBundle('library').library();`;
await build({ ...AS_LAUNCHER, entryPoints: { cli: 'src/launch/cli.ts' } });
await build({ ...AS_LAUNCHER, stdin: { contents: libraryEntry, resolveDir: 'src/launch' }, entryNames: 'index' });

// The process for the user's code stays an ES module, since it imports theirs.
await build({
  ...FOR_NODE,
  entryPoints: { 'node-worker': 'src/workers/node-worker.ts' },
  splitting: true,
  format: 'esm',
  // Bundled CommonJS libraries still call require() for Node's own modules.
  banner: { js: "import{createRequire as __cr}from'node:module';const require=__cr(import.meta.url);" },
  define: { __filename: 'import.meta.filename' },
});

// The script and the style that each HTML report carries inside it.
await build({
  entryPoints: [
    { in: 'src/report/html/browser/main.tsx', out: 'page' },
    { in: 'src/report/html/styles/page.css', out: 'page' },
  ],
  outdir: 'dist/report',
  bundle: true,
  minify: true,
  target: ['chrome123', 'firefox125', 'safari17.5'],
  logLevel: 'warning',
});

writeNotices(metafiles, 'dist');

if (process.argv.includes('--types')) {
  const flags = ['--declaration', '--emitDeclarationOnly', '--outDir', 'dist/types'];
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', ...flags], { stdio: 'inherit' });
}
