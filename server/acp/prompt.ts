import { fileURLToPath } from 'node:url';
import type { ContentBlock, McpServer as PassedServer } from '@agentclientprotocol/sdk';
import type { Image } from '../../shared/events.ts';
import type { Attachment } from '../../shared/methods.ts';
import type { McpServer } from '../../shared/settings.ts';
import { paragraphs } from '../../shared/text.ts';
import { UsageError } from '../base/errors.ts';
import { relativeTo } from '../base/relative.ts';
import type { Prompt } from '../service/route.ts';
import type { Folder } from './buffers.ts';

/** `#L3:9` as Zed writes a selection, or `#L3-L9`. */
const LINES = /#L([1-9]\d{0,8})(?:[:-]L?([1-9]\d{0,8}))?$/;

function attachmentOf(uri: string, { cwd, root }: Folder): Attachment | undefined {
  let file: string;
  try {
    file = fileURLToPath(uri);
  } catch {
    return undefined;
  }
  const path = relativeTo(cwd, file) ?? relativeTo(root, file);
  if (path === undefined) return undefined;
  const [, from, to = from] = LINES.exec(uri) ?? [];
  return from ? { kind: 'selection', path, startLine: Number(from), endLine: Number(to) } : { kind: 'file', path };
}

/**
 * The blocks of a prompt as its text, its attachments, and other text to read. Without `readsBuffers`, the text that
 * comes with a file is the only way to see its unsaved changes, so it is passed on.
 */
export function promptOf(
  blocks: readonly ContentBlock[],
  folder: Folder,
  readsBuffers: boolean,
): Pick<Prompt, 'text' | 'attachments' | 'images' | 'input'> {
  const attachments: Attachment[] = [];
  const images: Image[] = [];
  const inputs: string[] = [];
  const pieces = blocks.map((block) => {
    if (block.type === 'text') return block.text;
    if (block.type === 'image') {
      images.push({ mimeType: block.mimeType, data: block.data });
      return '';
    }
    if (block.type !== 'resource' && block.type !== 'resource_link') {
      throw new UsageError(`Handrail reads only text, files and images, so send the prompt without the ${block.type}.`);
    }
    const resource = block.type === 'resource' ? block.resource : block;
    const attachment = attachmentOf(resource.uri, folder);
    const name = attachment?.path ?? resource.uri;
    if ('blob' in resource && resource.mimeType?.startsWith('image/'))
      images.push({ mimeType: resource.mimeType, data: resource.blob });
    else if (attachment) attachments.push(attachment);
    if ('text' in resource && !(attachment && readsBuffers)) inputs.push(`${name}:\n${resource.text}`);
    return name;
  });
  const text = pieces
    .reduce((all, piece) => all + (/\S$/.test(all) && /^\S/.test(piece) ? ' ' : '') + piece, '')
    .trim();
  if (!text) throw new UsageError(images.length > 0 ? 'Say what to do with the image.' : 'The prompt is empty.');
  return { text, attachments, images, input: paragraphs(...inputs) || undefined };
}

/** The client's MCP servers in the form of the setting. */
export function serversOf(passed: readonly PassedServer[]): Record<string, McpServer> {
  const record = (pairs: readonly { name: string; value: string }[]): Record<string, string> =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  return Object.fromEntries(
    passed.map((server) => [
      server.name,
      'command' in server
        ? { command: server.command, args: server.args, env: record(server.env) }
        : { url: server.url, headers: record(server.headers), type: server.type },
    ]),
  );
}
