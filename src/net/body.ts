import type { IncomingHttpHeaders } from 'node:http';
import { promisify } from 'node:util';
import { ignoringErrors } from '../support/values.ts';

export const LARGEST_BODY = 32 * 2 ** 20;

const UTF8 = new TextDecoder('utf-8', { fatal: true });

/** A body as text, by its `content-encoding` and `charset`. Throws if it is not what they say. */
export async function bodyText(sent: Buffer, headers: IncomingHttpHeaders): Promise<string> {
  let bytes = sent;
  const codings = headers['content-encoding']?.toLowerCase().match(/[\w-]+/g) ?? [];
  for (const coding of bytes.length > 0 ? codings.reverse() : []) bytes = await unpacked(bytes, coding);

  const charset = /;\s*charset\s*=\s*"?([^\s;"]+)/i.exec(headers['content-type'] ?? '')?.[1];
  if (!charset || /^utf-?8/i.test(charset)) return UTF8.decode(bytes);
  const { TextDecoder, getBOMEncoding } = await import('@exodus/bytes/encoding.js');
  const decoder = new TextDecoder(getBOMEncoding(bytes) ?? charset, { fatal: true });
  // Many frameworks label whatever they send as Latin-1.
  const asUtf8 = decoder.encoding === 'windows-1252' ? ignoringErrors(() => UTF8.decode(bytes)) : undefined;
  return asUtf8 ?? decoder.decode(bytes);
}

async function unpacked(bytes: Buffer, coding: string): Promise<Buffer> {
  if (coding === 'identity' || coding === 'utf-8') return bytes;
  const { brotliDecompress, gunzip, inflate, inflateRaw } = await import('node:zlib');
  const options = { maxOutputLength: LARGEST_BODY };
  if (coding === 'gzip' || coding === 'x-gzip') return promisify(gunzip)(bytes, options);
  if (coding === 'br') return promisify(brotliDecompress)(bytes, options);
  // Some servers leave out zlib's header, whose low bits are 8.
  if (coding === 'deflate') return promisify(bytes.readUInt8() % 16 === 8 ? inflate : inflateRaw)(bytes, options);
  throw new Error(`the content-encoding "${coding}" is not supported`);
}
