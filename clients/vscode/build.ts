import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { build } from 'esbuild';
import { version } from '../../package.json';

const SOURCE = 'clients/vscode';
const stage = mkdtempSync(join(tmpdir(), 'handrail-vsix-'));
const bundle = { bundle: true, minify: true, logLevel: 'warning' } as const;

try {
  await build({
    ...bundle,
    entryPoints: [`${SOURCE}/extension/main.ts`],
    outfile: join(stage, 'extension.cjs'),
    platform: 'node',
    target: 'node20',
    external: ['vscode'],
  });
  await build({
    ...bundle,
    entryPoints: [`${SOURCE}/webview/main.ts`, `${SOURCE}/webview/styles/main.css`].map((file) => ({
      in: file,
      out: 'sidebar',
    })),
    outdir: join(stage, 'media'),
    target: 'chrome130',
  });
  for (const path of ['dist', 'LICENSE']) cpSync(path, join(stage, path), { recursive: true });
  for (const path of ['media', 'README.md']) cpSync(join(SOURCE, path), join(stage, path), { recursive: true });

  // Its "type": "module" is also what makes Node read the server's chunks as ES modules.
  const manifest: object = JSON.parse(readFileSync(join(SOURCE, 'package.json'), 'utf8'));
  const files = ['extension.cjs', 'dist', 'media', 'LICENSE', 'README.md'];
  writeFileSync(join(stage, 'package.json'), JSON.stringify({ ...manifest, version, files }, null, 2));
  await createVSIX({
    cwd: stage,
    packagePath: resolve('handrail.vsix'),
    dependencies: false,
    allowMissingRepository: true,
  });
} finally {
  rmSync(stage, { recursive: true, force: true });
}
