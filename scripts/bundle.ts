// Bundles the handlers and the command into assets/, so that users need neither Docker nor the AWS SDK.
// With arguments, bundles only the assets named.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { buildSync } from 'esbuild';
import { licensesOf } from './licenses';

const ENTRIES: Record<string, string[]> = {
  // The clients of EC2, EKS and Route 53 are files of their own, so that a cold start does not parse them.
  responder: ['lambda/responder/index.ts', 'lambda/responder/sdk/ec2.ts', 'lambda/responder/sdk/eks.ts', 'lambda/responder/sdk/route53.ts'],
  coredns: ['lambda/coredns/index.ts'],
  probe: ['lambda/probe/index.ts'],
  cli: ['lib/cli/index.ts'],
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(ENTRIES)) {
  const outdir = join('assets', name);
  const { metafile, outputFiles } = buildSync({
    entryPoints: ENTRIES[name],
    external: ['./ec2.js', './eks.js', './route53.js'],
    entryNames: '[name]',
    outdir,
    bundle: true,
    minify: true,
    keepNames: true,
    platform: 'node',
    target: 'node20',
    mainFields: ['module', 'main'], // the SDK's ES modules shake down to the commands that we use
    logLevel: 'warning',
    metafile: true,
    write: false,
  });

  const licenses = licensesOf(Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs)));
  const files = new Map(outputFiles.map(({ path, text }) => [basename(path), text]));
  if (licenses) files.set('THIRD_PARTY_LICENSES', licenses);
  update(outdir, files);
}

/** Leaves an unchanged file alone, because another run of tests may be reading it. */
function update(folder: string, files: Map<string, string>) {
  mkdirSync(folder, { recursive: true });
  for (const stray of readdirSync(folder).filter((name) => !files.has(name))) rmSync(join(folder, stray), { recursive: true });
  for (const [name, text] of files) {
    const path = join(folder, name);
    if (!existsSync(path) || readFileSync(path, 'utf8') !== text) writeFileSync(path, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
}
