// Lists the libraries in the bundles, with their licences, from the bundler's own record of what it took in.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const LICENCE_FILE = /^(licen[sc]e|copying|notice|third[-_]party)/i;

/** `metafiles` are esbuild's. */
export function writeNotices(metafiles, folder) {
  const libraries = librariesIn(metafiles);
  const own = JSON.parse(readFileSync('package.json', 'utf8'));
  const heading = `${own.name} bundles these libraries. Each is under its own licence.`;
  const notices = libraries.map(({ name, version, licence, text }) => `${name} ${version} (${licence})\n\n${text}`);
  writeFileSync(
    join(folder, 'THIRD-PARTY-NOTICES.txt'),
    `${[heading, ...notices].join(`\n\n${'-'.repeat(79)}\n\n`)}\n`,
  );

  const sbom = {
    bomFormat: 'CycloneDX',
    specVersion: '1.6',
    metadata: { component: componentOf({ ...own, licence: own.license }, 'application') },
    components: libraries.map((library) => componentOf(library, 'library')),
  };
  writeFileSync(join(folder, 'sbom.cdx.json'), `${JSON.stringify(sbom, null, 2)}\n`);
}

function librariesIn(metafiles) {
  const inputs = metafiles.flatMap(({ outputs }) => Object.values(outputs).flatMap((it) => Object.entries(it.inputs)));
  const used = inputs.filter(([, { bytesInOutput }]) => bytesInOutput > 0);
  const folders = new Set(used.flatMap(([path]) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const byRelease = new Map(Array.from(folders, describe).map((it) => [`${it.name}@${it.version}`, it]));
  return [...byRelease.keys()].sort().map((release) => byRelease.get(release));
}

function describe(folder) {
  const { name, version, license: licence, author } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  if (typeof licence !== 'string') throw new Error(`${name} states no licence, so it can't be bundled.`);
  const files = readdirSync(folder, { withFileTypes: true }).filter((it) => it.isFile() && LICENCE_FILE.test(it.name));
  const texts = files.map((file) => readFileSync(join(folder, file.name), 'utf8').trim());
  const byline = author ? ` It is by ${author.name ?? author}.` : '';
  const text =
    texts.join('\n\n') || `The package holds no licence file. See https://spdx.org/licenses/${licence}.${byline}`;
  return { name, version, licence, text };
}

function componentOf({ name, version, licence }, type) {
  const purl = `pkg:npm/${name.replace('@', '%40')}@${version}`;
  return { type, 'bom-ref': purl, name, version, purl, licenses: [{ expression: licence }] };
}
