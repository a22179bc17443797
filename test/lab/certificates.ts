// Node.js can sign a certificate but cannot lay one out, and a laptop may have no OpenSSL. The layout is that of RFC 5280, section 4.1.
import { createHash, generateKeyPairSync, KeyObject, sign, X509Certificate } from 'node:crypto';
import { isIPv4 } from 'node:net';

/** All PEM. */
export interface Certificates {
  readonly ca: string;
  readonly cert: string;
  readonly key: string;
}

/** A new CA, and a server certificate from it for these names and IPv4 addresses. Both are valid from now for two days. */
export function makeCertificates(names: string[]): Certificates {
  const [ca, server] = ['lab-ca', 'lab-server'].map((name) => ({ name, ...generateKeyPairSync('ec', { namedCurve: 'P-256' }) }));
  const caId = createHash('sha1').update(derOf(ca.publicKey)).digest();
  const alternativeNames = names.map((name) => (isIPv4(name) ? der('ipAddress', name.split('.').map(Number)) : der('dnsName', name)));
  return {
    ca: issue(ca, ca, [
      sequence(oid('basicConstraints'), TRUE, der('octets', sequence(TRUE))),
      sequence(oid('keyUsage'), TRUE, der('octets', SIGNS_CERTIFICATES)),
      sequence(oid('subjectKeyIdentifier'), der('octets', der('octets', caId))),
    ]),
    cert: issue(ca, server, [
      sequence(oid('authorityKeyIdentifier'), der('octets', sequence(der('keyIdentifier', caId)))),
      sequence(oid('extendedKeyUsage'), der('octets', sequence(oid('serverAuth')))),
      sequence(oid('subjectAltName'), der('octets', sequence(...alternativeNames))),
    ]),
    key: server.privateKey.export({ type: 'sec1', format: 'pem' }).toString(),
  };
}

type Party = { name: string; publicKey: KeyObject; privateKey: KeyObject };

function issue(issuer: Party, subject: Party, extensions: Buffer[]): string {
  const algorithm = sequence(oid('ecdsaWithSha256'));
  const content = sequence(
    der('version', der('integer', [2])),
    der('integer', [issuer === subject ? 1 : 2]),
    algorithm,
    nameOf(issuer),
    sequence(timeAt(Date.now()), timeAt(Date.now() + 2 * 86_400_000)),
    nameOf(subject),
    derOf(subject.publicKey),
    der('extensions', sequence(...extensions)),
  );
  return new X509Certificate(sequence(content, algorithm, der('bits', [0, ...sign('sha256', content, issuer.privateKey)]))).toString();
}

const TAGS = {
  boolean: 0x01,
  integer: 0x02,
  bits: 0x03,
  octets: 0x04,
  oid: 0x06,
  text: 0x0c,
  time: 0x17,
  sequence: 0x30,
  set: 0x31,
  keyIdentifier: 0x80,
  dnsName: 0x82,
  ipAddress: 0x87,
  version: 0xa0,
  extensions: 0xa3,
};

/** Each is already encoded. */
const OIDS = {
  commonName: '550403',
  subjectKeyIdentifier: '551d0e',
  keyUsage: '551d0f',
  subjectAltName: '551d11',
  basicConstraints: '551d13',
  authorityKeyIdentifier: '551d23',
  extendedKeyUsage: '551d25',
  serverAuth: '2b06010505070301',
  ecdsaWithSha256: '2a8648ce3d040302',
};

function der(tag: keyof typeof TAGS, value: string | number[] | Buffer): Buffer {
  const { length } = Buffer.from(value);
  const digits = length < 256 ? [length] : [Math.floor(length / 256), length % 256];
  return Buffer.from([TAGS[tag], ...length < 128 ? [] : [0x80 + digits.length], ...digits, ...Buffer.from(value)]);
}

const TRUE = der('boolean', [0xff]);
const SIGNS_CERTIFICATES = der('bits', [2, 0b100]);
const sequence = (...items: Buffer[]) => der('sequence', Buffer.concat(items));
const oid = (name: keyof typeof OIDS) => der('oid', Buffer.from(OIDS[name], 'hex'));
const nameOf = ({ name }: Party) => sequence(der('set', sequence(oid('commonName'), der('text', name))));
const timeAt = (ms: number) => der('time', `${new Date(ms).toISOString().slice(2, 19).replace(/\D/g, '')}Z`);
const derOf = (key: KeyObject) => key.export({ type: 'spki', format: 'der' });
