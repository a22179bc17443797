import { promises as dns } from 'node:dns';
import { once } from 'node:events';
import { AddressInfo, createServer, Server, Socket } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { checkConnection, Wire } from '../../lib/kubernetes/connection';
import { SYSTEM_WIRE } from '../../lib/kubernetes/wire';
import { makeCertificates } from '../lab/certificates';
import { VirtualClock } from '../lambda/simulation/virtual-clock';

const host = 'api.example.com';
const certificates = makeCertificates([host]);
const { ca } = certificates;
const tls = createTlsServer(certificates);
const shakeHands = (socket: Socket) => tls.emit('connection', socket);
const LONGER_THAN_THE_TEST = 600_000;

let server: Server;
let sockets: Socket[];
let lookup: jest.SpyInstance;

/** A server on loopback that treats its nth connection as told. */
async function serve(treat: (socket: Socket, nth: number) => unknown): Promise<number> {
  server.on('connection', (socket) => treat(socket.on('error', () => {}), sockets.push(socket)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

beforeEach(() => {
  server = createServer({ pauseOnConnect: true });
  sockets = [];
  lookup = jest.spyOn(dns, 'lookup').mockResolvedValue([{ address: '127.0.0.1', family: 4 }] as any);
});

afterEach(() => {
  lookup.mockRestore();
  sockets.forEach((socket) => socket.destroy());
  server.close();
});

test('a sound server is reached with one connection', async () => {
  expect(await checkConnection(SYSTEM_WIRE, { host, port: await serve(shakeHands), ca }, LONGER_THAN_THE_TEST)).toEqual({ ok: true, address: '127.0.0.1' });
  expect(sockets).toHaveLength(1);
});

test('a name that does not exist is a DNS fault', async () => {
  lookup.mockRejectedValue(Object.assign(new Error(), { code: 'ENOTFOUND' }));
  expect(await checkConnection(SYSTEM_WIRE, { host, port: 443, ca }, 100)).toEqual({ ok: false, fault: 'dns', detail: 'ENOTFOUND', addresses: [] });
});

test('a resolver that never answers is a DNS fault', async () => {
  lookup.mockReturnValue(new Promise(() => {}));
  expect(await checkConnection(SYSTEM_WIRE, { host, port: 443, ca }, 100)).toMatchObject({ fault: 'dns', detail: 'no answer' });
});

test('one failed lookup does not fail the check', async () => {
  lookup.mockRejectedValueOnce(Object.assign(new Error(), { code: 'EAI_AGAIN' }));
  expect(await checkConnection(SYSTEM_WIRE, { host, port: await serve(shakeHands), ca }, LONGER_THAN_THE_TEST)).toMatchObject({ ok: true });
});

test('a closed port is a refusal', async () => {
  const port = await serve(shakeHands);
  await once(server.close(), 'close');
  expect(await checkConnection(SYSTEM_WIRE, { host, port, ca }, 900)).toEqual({ ok: false, fault: 'refused', detail: 'ECONNREFUSED', addresses: ['127.0.0.1'] });
});

test('a handshake that stalls is a TLS fault', async () => {
  expect(await checkConnection(SYSTEM_WIRE, { host, port: await serve(() => {}), ca }, 900)).toMatchObject({ fault: 'tls', detail: 'no answer' });
});

test('a handshake that is cut is a TLS fault', async () => {
  const port = await serve((socket) => socket.once('data', () => socket.destroy()).resume());
  expect(await checkConnection(SYSTEM_WIRE, { host, port, ca }, 900)).toMatchObject({ fault: 'tls', detail: 'ECONNRESET' });
});

test('one lost connection does not fail the check', async () => {
  const port = await serve((socket, nth) => nth > 1 && shakeHands(socket));
  expect(await checkConnection(SYSTEM_WIRE, { host, port, ca }, LONGER_THAN_THE_TEST)).toMatchObject({ ok: true });
});

test('a server so slow that later attempts have begun is still heard', async () => {
  const port = await serve((_, nth) => nth === 2 && shakeHands(sockets[0]));
  expect(await checkConnection(SYSTEM_WIRE, { host, port, ca }, LONGER_THAN_THE_TEST)).toMatchObject({ ok: true });
});

test.each([
  ['another CA', { host, ca: makeCertificates([host]).ca }],
  ['a CA that is not public', { host }],
  ['another name', { host: 'other.example.com', ca }],
])('a certificate from %s at the only address fails the check at once', async (_, target) => {
  expect(await checkConnection(SYSTEM_WIRE, { ...target, port: await serve(shakeHands) }, LONGER_THAN_THE_TEST)).toMatchObject({ fault: 'certificate' });
});

describe('among several addresses', () => {
  /** An address is named after what it does. */
  function check(addressesAt: (seconds: number) => string[] | Promise<string[]>, suspect?: string) {
    const clock = new VirtualClock();
    const wire: Wire = {
      clock,
      lookup: async () => addressesAt(clock.seconds),
      open(_, address, report) {
        if (address.startsWith('good')) report('verified');
        if (address === 'stranger') report({ fault: 'certificate', detail: 'SELF_SIGNED_CERT_IN_CHAIN' });
        return () => {};
      },
    };
    return clock.run(checkConnection(wire, { host, port: 443 }, 10_000, suspect));
  }

  test.each<[string, Parameters<typeof check>[0]]>([
    ['beside a dead one and a strange one', () => ['dead', 'stranger', 'good']],
    ['that replaces a stale one', (seconds) => [seconds < 5 ? 'dead' : 'good']],
    ['that a rotating resolver always puts where the next attempt would not look', (seconds) => (seconds % 2 === 0 ? ['dead', 'good'] : ['good', 'dead'])],
    ['after the resolver has stopped answering', (seconds) => (seconds === 0 ? ['dead', 'good'] : new Promise(() => {}))],
  ])('a good one is found %s', async (_, addressesAt) => {
    expect(await check(addressesAt)).toEqual({ ok: true, address: 'good' });
  });

  test('one that has just failed a call is tried last', async () => {
    expect(await check(() => ['good-1', 'good-2'], 'good-1')).toEqual({ ok: true, address: 'good-2' });
  });
});
