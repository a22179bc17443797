// The SDK reads neither AWS_CA_BUNDLE nor a profile's ca_bundle, with which users give the AWS CLI their company's CA.
import { X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { createSecureContext, SecureContext } from 'node:tls';
import { loadConfig } from '@smithy/core/config';

export class CaBundleError extends Error {}

/** The file's CAs replace the public ones, as in the AWS CLI. The result is absent if no file is set. */
export async function loadCaBundle(profile?: string): Promise<SecureContext | undefined> {
  const path = await loadConfig({
    environmentVariableSelector: (environment) => environment.AWS_CA_BUNDLE || undefined,
    configFileSelector: (settings) => settings.ca_bundle,
    default: '',
  }, { profile })();
  if (!path) return undefined;
  const file = `${path}, which ${process.env.AWS_CA_BUNDLE ? 'AWS_CA_BUNDLE' : 'the profile\'s ca_bundle'} names`;
  const text = await readFile(path.replace(/^~(?=[/\\])/, homedir), 'utf8')
    .catch(({ code }) => Promise.reject(new CaBundleError(`Cannot read ${file} (${code})`)));
  const bodies = [...text.matchAll(/-----BEGIN (?:TRUSTED )?CERTIFICATE-----([^-]*)/g)].map(([, body]) => body);
  if (bodies.length === 0) throw new CaBundleError(`There is no certificate in PEM form in ${file}`);
  // Node.js would stop reading at the first certificate that is damaged, indented or joined to another, and say nothing.
  const ca = bodies.map((body, index) => {
    try {
      return new X509Certificate(Buffer.from(body, 'base64')).toString();
    } catch {
      throw new CaBundleError(`Certificate ${index + 1} is damaged in ${file}`);
    }
  });
  return createSecureContext({ ca });
}
