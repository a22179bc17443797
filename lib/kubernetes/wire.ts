import { promises as dns } from 'node:dns';
import { isIP } from 'node:net';
import { connect } from 'node:tls';
import { codeOf, NO_ANSWER, Wire } from './connection';
import { SYSTEM_CLOCK } from '../util/clock';

/** TLS does not allow an address as the name of a server. */
export const serverNameOf = (host: string): string | undefined => (isIP(host) ? undefined : host);

/** The function's own resolver and sockets. */
export const SYSTEM_WIRE: Wire = {
  clock: SYSTEM_CLOCK,

  // A function in a VPC has no IPv6 unless Ipv6AllowedForDualStack is set.
  lookup: async (host) => (await dns.lookup(host, { family: 4, all: true })).map(({ address }) => address),

  open({ host, port, ca }, address, report) {
    let connected = false;
    const socket = connect({ host: address, port, ca, servername: serverNameOf(host) });
    socket.on('connect', () => {
      connected = true;
      report({ fault: 'tls', detail: NO_ANSWER });
    });
    socket.on('secureConnect', () => report('verified'));
    socket.on('error', (error) => {
      const detail = codeOf(error);
      if (socket.authorizationError) report({ fault: 'certificate', detail });
      else if (connected) report({ fault: 'tls', detail });
      else report({ fault: detail === 'ETIMEDOUT' ? 'timeout' : 'refused', detail });
    });
    return () => socket.destroy();
  },
};
